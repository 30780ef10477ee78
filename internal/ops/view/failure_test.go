package view_test

import (
	"errors"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A suite is a project whose tests fail while a file outside its worktree exists.
type suite struct{ *opstest.Project }

func newSuite(t *testing.T) suite {
	s := suite{opstest.NewProject(t)}
	s.File("suite.sh", "test ! -e ../broken")
	return s
}

func (s suite) run(l *txn.Ledger, claim string, argv ...string) (evidence.Ran, error) {
	return evidence.Run(s.Context(), l, evidence.Command{Argv: argv}, evidence.RunOptions{Claim: claim})
}

func (s suite) agent() *txn.Ledger { return s.Open(txn.Options{Client: "codex"}, "PATH=/usr/bin:/bin") }

func (s suite) claim(text string) string {
	return opstest.Must(s.run(s.agent(), text, "sh", "suite.sh")).Claims[0].ID
}

func (s suite) expect(id, standing string) {
	s.Helper()
	if got := s.Show(id).Standing; got != standing {
		s.Errorf("the claim is %s, want %s", got, standing)
	}
}

func TestAnyRunOfItsCommandCountsForAClaim(t *testing.T) {
	s := newSuite(t)
	first, second := s.claim("The suite passes"), s.claim("Rounding is right")
	s.Sh("touch ../broken")
	opstest.Must(s.run(s.agent(), "", "false"))
	s.expect(first, "verified")
	opstest.Must(s.run(s.agent(), "", "sh", "suite.sh"))
	s.expect(first, "refuted")

	s.Sh("rm ../broken")
	opstest.Must(s.run(s.agent(), "", "sh", "suite.sh"))
	s.expect(first, "verified")

	s.Sh("touch ../broken")
	opstest.Must(s.run(s.agent(), "", "sh", "-c", "sh suite.sh 2>&1 | tail"))
	s.expect(first, "stale")
	opstest.Must(evidence.Verify(s.Context(), s.agent(), evidence.VerifyOptions{IDs: []string{second}}))
	s.expect(first, "refuted")
}

func TestAPlainRunGivesNoPermissionBack(t *testing.T) {
	s := newSuite(t)
	command := evidence.Command{Argv: []string{"sh", "suite.sh"}}
	opstest.Must(evidence.Run(s.Context(), s.agent(), command, evidence.RunOptions{Claim: "It passes", NoRerun: true}))
	opstest.Must(s.run(s.agent(), "", command.Argv...))
	if got := opstest.Must(evidence.Verify(s.Context(), s.agent(), evidence.VerifyOptions{})); got[0].Outcome != "refused" {
		t.Errorf("got %+v", got)
	}
}

func TestAFailureInATranscriptMakesAClaimStale(t *testing.T) {
	for _, tt := range []struct {
		command      string
		exit         int
		output, want string
	}{
		{"sh suite.sh", 1, "", "stale"},
		{"cd . && ./suite.sh", 1, "", "stale"},
		{"sh suite.sh 2>&1 | tail -3", 0, "--- FAIL: TestA", "stale"},
		{"sh suite.sh", 0, "", "verified"},
		{"sh other.sh", 1, "", "verified"},
		{"cd web && sh suite.sh", 1, "", "verified"},
		{"sh suite.sh; false", 1, "", "verified"},
	} {
		t.Run(tt.command, func(t *testing.T) {
			s := newSuite(t)
			id := s.claim("The suite passes")
			time.Sleep(2 * time.Millisecond) // the unit of the ledger's times
			session := s.Claude().User("Run it").Run(tt.command, tt.exit, tt.output)
			s.Must(s.agent().Ingest(s.Context(), trail.Session{Client: "claude", ID: session.ID, Path: session.Path}, nil))
			s.expect(id, tt.want)

			time.Sleep(2 * time.Millisecond)
			s.claim("The suite passes")
			s.expect(id, "verified")
		})
	}
}

func TestOnlyAPersonChoosesTheTestOfTheirCheck(t *testing.T) {
	s := newSuite(t)
	add := func(l *txn.Ledger, text string, evidence ...string) string {
		draft := entries.Draft{Content: view.Content{Kind: "check", Text: text}, Evidence: evidence}
		e, _, err := entries.Add(s.Context(), l, draft)
		s.Must(err)
		return e.ID
	}
	const text = "It looks right on a phone"
	check := add(s.Person(), text)
	for _, name := range []string{check, text} {
		if _, err := s.run(s.agent(), name, "true"); !errors.Is(err, ledger.ErrRefused) {
			t.Errorf("got %v", err)
		}
	}
	add(s.agent(), text, opstest.Must(s.run(s.Person(), "", "true")).ID)
	s.expect(check, "observed")
	got := opstest.Must(evidence.Verify(s.Context(), s.agent(), evidence.VerifyOptions{IDs: []string{check}}))
	if got[0].Outcome != "refused" {
		t.Errorf("got %+v", got)
	}

	opstest.Must(s.run(s.Person(), check, "sh", "suite.sh"))
	s.File("README", "changed")
	s.expect(check, "stale")
	opstest.Must(s.run(s.agent(), check, "sh", "suite.sh"))
	s.expect(check, "verified")

	own := add(s.agent(), "The agent's own")
	opstest.Must(s.run(s.agent(), own, "true"))
	s.expect(own, "verified")
}
