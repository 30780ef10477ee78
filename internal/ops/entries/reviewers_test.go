package entries_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/syncer"
)

func TestOnlyReviewersApprove(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 3)
	lead, second, outsider := tm.Clones[0], tm.Clones[1], tm.Clones[2]
	earlier := lead.Propose("approved before there were reviewers")
	lead.Approve(earlier)
	rule := lead.Add(lead.Person(), opstest.Draft("constraint", "Leave payments alone")).ID
	tm.ExpectStatus(nil)

	// The outsider's clock is behind the listing's, as a forger's would be.
	unsigned := outsider.Propose("approved by nobody who is listed")
	outsider.Approve(unsigned)
	_, err := entries.Redact(t.Context(), outsider.Person(), outsider.Add(outsider.Person(), opstest.Draft("note", "a slip")).ID)
	outsider.Must(err)
	_, err = entries.Close(t.Context(), outsider.Person(), rule, "in my way")
	outsider.Must(err)
	outsider.Must(entries.SetPolicy(t.Context(), outsider.Person(), "none"))
	for _, text := range strings.Fields("a b c d e f g h i j") {
		lead.Propose(text)
	}
	secondKey := second.SSHKey()
	if err := entries.AddReviewer(t.Context(), lead.Person(), secondKey.Public); !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("with the clone's own key: %v", err)
	}
	lead.SSHKey()
	lead.Must(entries.AddReviewer(t.Context(), lead.Person(), secondKey.Public+" with a comment"))
	later := lead.Propose("proposed under the outsider's policy")
	tm.ExpectStatus(map[string]string{earlier: "current", rule: "current", unsigned: "proposed", later: "proposed"})

	lead.Expect(strings.Join(lead.Notes, "\n"), "no reviewer signed the redaction of")

	own := outsider.SSHKey()
	_, approveErr := entries.Approve(t.Context(), outsider.Person(), unsigned)
	for _, err := range []error{approveErr, entries.AddReviewer(t.Context(), outsider.Person(), own.Public), entries.AddReviewer(t.Context(), lead.Agent("codex", "s1"), own.Public)} {
		if !errors.Is(err, ops.ErrRefused) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	written := outsider.Add(outsider.Person(), opstest.Draft("decision", "written by a person who is not listed")).ID
	second.Approve(unsigned)
	tm.ExpectStatus(map[string]string{unsigned: "current", written: "proposed"})

	// What a removed reviewer was seen to sign stands. What they sign later does not.
	lead.Must(entries.RemoveReviewer(t.Context(), lead.Person(), secondKey.Fingerprint))
	second.Approve(written)
	tm.ExpectStatus(map[string]string{unsigned: "current", written: "proposed", earlier: "current"})
	keys, err := entries.Reviewers(t.Context(), outsider.Person())
	if outsider.Must(err); len(keys) != 1 || !errors.Is(entries.RemoveReviewer(t.Context(), lead.Person(), keys[0].Public), ops.ErrRefused) {
		t.Errorf("the last of %v could be removed", keys)
	}
}

func TestARivalListOfReviewersIsSetAside(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	lead, rival := tm.Clones[0], tm.Clones[1]
	lead.Propose("which moves the clock on")
	lead.Propose("past the rival's")
	leadKey, rivalKey := lead.SSHKey(), rival.SSHKey()
	lead.Must(entries.AddReviewer(t.Context(), lead.Person(), leadKey.Public))
	lead.Sync()
	rival.Must(entries.AddReviewer(t.Context(), rival.Person(), rivalKey.Public))
	rival.Sync()
	rival.Expect(strings.Join(rival.Notes, "\n"), "more than one list")
	for _, c := range []struct {
		take  bool
		aside int
		want  entries.Key
	}{{false, 1, leadKey}, {true, 0, rivalKey}} {
		s := lead.TrySync(syncer.Options{NewReviewers: c.take})
		keys, err := entries.Reviewers(t.Context(), lead.Person())
		if lead.Must(err); len(s.SetAside) != c.aside || len(keys) != 1 || keys[0].Public != c.want.Public {
			t.Errorf("taking it %v: %+v, and the reviewers are %v", c.take, s, keys)
		}
	}
}
