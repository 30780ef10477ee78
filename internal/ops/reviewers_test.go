package ops_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/syncer"
)

// sshKey makes a key, has the clone sign with it, and returns its public half.
func (p *project) sshKey() entries.Key {
	path := filepath.Join(p.home, "id")
	p.must(os.MkdirAll(p.home, 0o700))
	p.must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path).Run())
	key, err := entries.SignWith(p.Context(), p.person(), path)
	p.must(err)
	return key
}

func (p *project) propose(text string) string {
	return p.add(p.agent("codex", "s1"), draft("decision", text)).ID
}

func (p *project) approve(id string) {
	p.Helper()
	_, err := entries.Approve(p.Context(), p.person(), id)
	p.must(err)
}

func (tm team) expectStatus(want map[string]string) {
	tm.hub.Helper()
	all := append([]*project{tm.clone()}, tm.clones...)
	for _, p := range append(all, all...) {
		p.sync()
	}
	for i, p := range all {
		for id, status := range want {
			if d := p.show(id); d.Status != status {
				p.Errorf("in clone %d, %q is %s, want %s", i, d.Text, d.Status, status)
			}
		}
		p.sound()
	}
}

func TestOnlyReviewersApprove(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 3)
	lead, second, outsider := tm.clones[0], tm.clones[1], tm.clones[2]
	earlier := lead.propose("approved before there were reviewers")
	lead.approve(earlier)
	rule := lead.add(lead.person(), draft("constraint", "Leave payments alone")).ID
	tm.expectStatus(nil)

	// The outsider's clock is behind the listing's, as a forger's would be.
	unsigned := outsider.propose("approved by nobody who is listed")
	outsider.approve(unsigned)
	_, err := entries.Redact(t.Context(), outsider.person(), outsider.add(outsider.person(), draft("note", "a slip")).ID)
	outsider.must(err)
	_, err = entries.Close(t.Context(), outsider.person(), rule, "in my way")
	outsider.must(err)
	outsider.must(entries.SetPolicy(t.Context(), outsider.person(), "none"))
	for _, text := range strings.Fields("a b c d e f g h i j") {
		lead.propose(text)
	}
	secondKey := second.sshKey()
	if err := entries.AddReviewer(t.Context(), lead.person(), secondKey.Public); !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("with the clone's own key: %v", err)
	}
	lead.sshKey()
	lead.must(entries.AddReviewer(t.Context(), lead.person(), secondKey.Public+" with a comment"))
	later := lead.propose("proposed under the outsider's policy")
	tm.expectStatus(map[string]string{earlier: "current", rule: "current", unsigned: "proposed", later: "proposed"})

	lead.expect(strings.Join(lead.notes, "\n"), "no reviewer signed the redaction of")

	own := outsider.sshKey()
	_, approveErr := entries.Approve(t.Context(), outsider.person(), unsigned)
	for _, err := range []error{approveErr, entries.AddReviewer(t.Context(), outsider.person(), own.Public), entries.AddReviewer(t.Context(), lead.agent("codex", "s1"), own.Public)} {
		if !errors.Is(err, ops.ErrRefused) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	written := outsider.add(outsider.person(), draft("decision", "written by a person who is not listed")).ID
	second.approve(unsigned)
	tm.expectStatus(map[string]string{unsigned: "current", written: "proposed"})

	// What a removed reviewer was seen to sign stands. What they sign later does not.
	lead.must(entries.RemoveReviewer(t.Context(), lead.person(), secondKey.Fingerprint))
	second.approve(written)
	tm.expectStatus(map[string]string{unsigned: "current", written: "proposed", earlier: "current"})
	keys, err := entries.Reviewers(t.Context(), outsider.person())
	if outsider.must(err); len(keys) != 1 || !errors.Is(entries.RemoveReviewer(t.Context(), lead.person(), keys[0].Public), ops.ErrRefused) {
		t.Errorf("the last of %v could be removed", keys)
	}
}

func TestARivalListOfReviewersIsSetAside(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 2)
	lead, rival := tm.clones[0], tm.clones[1]
	lead.propose("which moves the clock on")
	lead.propose("past the rival's")
	leadKey, rivalKey := lead.sshKey(), rival.sshKey()
	lead.must(entries.AddReviewer(t.Context(), lead.person(), leadKey.Public))
	lead.sync()
	rival.must(entries.AddReviewer(t.Context(), rival.person(), rivalKey.Public))
	rival.sync()
	rival.expect(strings.Join(rival.notes, "\n"), "more than one list")
	for _, c := range []struct {
		take  bool
		aside int
		want  entries.Key
	}{{false, 1, leadKey}, {true, 0, rivalKey}} {
		s := lead.trySync(syncer.SyncOptions{NewReviewers: c.take})
		keys, err := entries.Reviewers(t.Context(), lead.person())
		if lead.must(err); len(s.SetAside) != c.aside || len(keys) != 1 || keys[0].Public != c.want.Public {
			t.Errorf("taking it %v: %+v, and the reviewers are %v", c.take, s, keys)
		}
	}
}
