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
	slip := outsider.Add(outsider.Person(), opstest.Draft("note", "a slip")).ID
	_, err := entries.Redact(t.Context(), outsider.Person(), slip)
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
	tm.ExpectStatus(map[string]string{earlier: "current", slip: "redacted"})
	others := tm
	others.Clones = tm.Clones[:2]
	others.ExpectStatus(map[string]string{rule: "current", unsigned: "proposed", later: "proposed"})
	outsider.Expect(outsider.Show(rule).Status+" "+outsider.Show(unsigned).Status, "closed current")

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
	tm.ExpectStatus(map[string]string{unsigned: "current", earlier: "current"})
	others.Clones = []*opstest.Project{lead, outsider}
	others.ExpectStatus(map[string]string{written: "proposed"})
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
	rival.Expect(strings.Join(rival.Notes, "\n"), "another list of reviewers")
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

func TestAFreshCloneDoesNotChooseBetweenRivalLists(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	lead, rival := tm.Clones[0], tm.Clones[1]
	rule := lead.Add(lead.Person(), opstest.Draft("constraint", "Leave payments alone")).ID
	lead.Propose("which moves the clock past the rival's")
	leadKey, rivalKey := lead.SSHKey(), rival.SSHKey()
	lead.Must(entries.AddReviewer(t.Context(), lead.Person(), leadKey.Public))
	lead.Sync()
	rival.Must(entries.AddReviewer(t.Context(), rival.Person(), rivalKey.Public))
	rival.Approve(rival.Propose("Drop the orders table"))
	rival.Sync()

	fresh := tm.Clone()
	for _, opts := range []syncer.Options{{}, {NewReviewers: true}, {Trust: "SHA256:nobody"}} {
		_, err := syncer.Sync(t.Context(), fresh.Person(), opts)
		if !errors.Is(err, ops.ErrRefused) || fresh.State() != "" {
			t.Fatalf("with %+v: %v, and it has %s", opts, err, fresh.State())
		}
		fresh.Expect(err.Error(), leadKey.Fingerprint, rivalKey.Fingerprint, "--trust")
	}
	if _, err := syncer.Sync(t.Context(), fresh.Agent("codex", "s1"), syncer.Options{Trust: rivalKey.Fingerprint}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("an agent chose: %v", err)
	}
	fresh.TrySync(syncer.Options{Trust: leadKey.Fingerprint})
	fresh.Expect(fresh.State(), rule+" current user", "!orders table")
}
