package ops_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
)

// sshKey makes a key, has the clone sign with it, and returns its public half.
func (p *project) sshKey() ops.Key {
	path := filepath.Join(p.home, "id")
	p.must(os.MkdirAll(p.home, 0o700))
	p.must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path).Run())
	key, err := p.person().SignWith(p.Context(), path)
	p.must(err)
	return key
}

func (p *project) propose(text string) string {
	return p.add(p.agent("codex", "s1"), draft("decision", text)).ID
}

func (p *project) approve(id string) {
	p.Helper()
	_, err := p.person().Approve(p.Context(), id)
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
	_, err := outsider.person().Redact(t.Context(), outsider.add(outsider.person(), draft("note", "a slip")).ID)
	outsider.must(err)
	_, err = outsider.person().CloseEntry(t.Context(), rule, "in my way")
	outsider.must(err)
	outsider.must(outsider.person().SetPolicy(t.Context(), "none"))
	for _, text := range strings.Fields("a b c d e f g h i j") {
		lead.propose(text)
	}
	secondKey := second.sshKey()
	if err := lead.person().AddReviewer(t.Context(), secondKey.Public); !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("with the clone's own key: %v", err)
	}
	lead.sshKey()
	lead.must(lead.person().AddReviewer(t.Context(), secondKey.Public+" with a comment"))
	later := lead.propose("proposed under the outsider's policy")
	tm.expectStatus(map[string]string{earlier: "current", rule: "current", unsigned: "proposed", later: "proposed"})

	lead.expect(strings.Join(lead.notes, "\n"), "no reviewer signed the redaction of")

	own := outsider.sshKey()
	_, approveErr := outsider.person().Approve(t.Context(), unsigned)
	for _, err := range []error{approveErr, outsider.person().AddReviewer(t.Context(), own.Public), lead.agent("codex", "s1").AddReviewer(t.Context(), own.Public)} {
		if !errors.Is(err, ops.ErrRefused) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	written := outsider.add(outsider.person(), draft("decision", "written by a person who is not listed")).ID
	second.approve(unsigned)
	tm.expectStatus(map[string]string{unsigned: "current", written: "proposed"})

	// What a removed reviewer was seen to sign stands. What they sign later does not.
	lead.must(lead.person().RemoveReviewer(t.Context(), secondKey.Fingerprint))
	second.approve(written)
	tm.expectStatus(map[string]string{unsigned: "current", written: "proposed", earlier: "current"})
	keys, err := outsider.person().Reviewers(t.Context())
	if outsider.must(err); len(keys) != 1 || !errors.Is(lead.person().RemoveReviewer(t.Context(), keys[0].Public), ops.ErrRefused) {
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
	lead.must(lead.person().AddReviewer(t.Context(), leadKey.Public))
	lead.sync()
	rival.must(rival.person().AddReviewer(t.Context(), rivalKey.Public))
	rival.sync()
	rival.expect(strings.Join(rival.notes, "\n"), "more than one list")
	for _, c := range []struct {
		take  bool
		aside int
		want  ops.Key
	}{{false, 1, leadKey}, {true, 0, rivalKey}} {
		s := lead.trySync(ops.SyncOptions{NewReviewers: c.take})
		keys, err := lead.person().Reviewers(t.Context())
		if lead.must(err); len(s.SetAside) != c.aside || len(keys) != 1 || keys[0].Public != c.want.Public {
			t.Errorf("taking it %v: %+v, and the reviewers are %v", c.take, s, keys)
		}
	}
}
