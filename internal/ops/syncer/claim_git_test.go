package syncer_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
)

// sharingTeam returns a team whose clones have all agreed to share.
func sharingTeam(t *testing.T, size int) opstest.Team {
	t.Helper()
	tm := opstest.NewTeam(t, size)
	for _, p := range tm.Clones {
		p.Add(p.Person(), opstest.Draft("note", "The shop opens at nine"))
		p.Sync()
	}
	return tm
}

func TestAFreshCloneRepeatsNoSharedEffect(t *testing.T) {
	t.Parallel()
	tm := sharingTeam(t, 1)
	mail, refund := effects.Intent{Key: "mail"}, effects.Intent{Key: "refund"}
	opstest.Must(runOnce(t, tm.Clones[0], mail, ":"))
	opstest.Must(effects.Begin(t.Context(), tm.Clones[0].Agent("codex", "s1"), refund))
	shared := tm.Hub.Reachable()

	if a, err := runOnce(t, tm.Clone(), mail, ":"); err != nil || a.Ran || a.State != "done" {
		t.Errorf("a done effect gave %+v, %v", a, err)
	}
	fresh := tm.Clone()
	if _, err := effects.Begin(t.Context(), fresh.Agent("codex", "s2"), refund); !errors.Is(err, ops.ErrInDoubt) {
		t.Errorf("an effect that has no outcome gave %v", err)
	}
	if a, err := runOnce(t, fresh, effects.Intent{Key: "deploy"}, ":"); err != nil || !a.Ran {
		t.Errorf("a new effect gave %+v, %v", a, err)
	}
	if tm.Hub.Reachable() != shared {
		t.Error("a clone that has not agreed to share has sent something")
	}
}

func TestAnUnreachableRemoteStopsEffectsOnlyIfItIsKnownToShareThem(t *testing.T) {
	t.Parallel()
	tm := sharingTeam(t, 1)
	synced, told, unaware := tm.Clones[0], tm.Clone(), tm.Clone()
	opstest.Must(runOnce(t, synced, effects.Intent{Key: "earlier"}, ":"))
	told.Must(os.WriteFile(filepath.Join(told.Dir, ".baton.toml"), []byte(`sync = "manual"`), 0o600))
	told.Must(os.Rename(tm.Hub.Dir, tm.Hub.Dir+".away"))

	for name, p := range map[string]*opstest.Project{"has synced": synced, "has the setting": told} {
		if a, err := runOnce(t, p, effects.Intent{Key: "mail"}, ":"); a.Ran || !errors.Is(err, ops.ErrRefused) {
			t.Errorf("a clone that %s: %+v, %v", name, a, err)
		}
	}
	if a, err := runOnce(t, synced, effects.Intent{Key: "earlier"}, ":"); err != nil || a.State != "done" {
		t.Errorf("an effect that is done here: %+v, %v", a, err)
	}
	opstest.Must(effects.Begin(t.Context(), unaware.Person(), effects.Intent{Key: "mail"}))
	unaware.Expect(strings.Join(unaware.Notes, "\n"), "could not be asked")
}

func TestAnAttemptThatCannotBePublishedIsNotMade(t *testing.T) {
	t.Parallel()
	tm := sharingTeam(t, 1)
	p, mail := tm.Clones[0], effects.Intent{Key: "mail"}
	tm.Hub.Git("config", "receive.maxInputSize", "1")
	if a, err := runOnce(t, p, mail, ":"); a.Ran || !errors.Is(err, ops.ErrRefused) {
		t.Errorf("while pushes fail: %+v, %v", a, err)
	}
	tm.Hub.Git("config", "--unset", "receive.maxInputSize")
	if a, err := runOnce(t, p, mail, ":"); err != nil || !a.Ran {
		t.Errorf("once they work: %+v, %v", a, err)
	}
}

func TestOfClonesThatRaceThroughGitAtMostOneActs(t *testing.T) {
	t.Parallel()
	var ran atomic.Int32
	var all sync.WaitGroup
	for _, p := range sharingTeam(t, 3).Clones {
		all.Go(func() {
			a, err := runOnce(t, p, effects.Intent{Key: "mail"}, ":")
			if err != nil && !errors.Is(err, ops.ErrRefused) {
				t.Error(err)
			}
			if a.Ran {
				ran.Add(1)
			}
		})
	}
	all.Wait()
	if ran.Load() > 1 {
		t.Errorf("%d clones acted", ran.Load())
	}
}

func TestAForkAsksItsUpstreamAndNoStranger(t *testing.T) {
	t.Parallel()
	tm := sharingTeam(t, 1)
	mail := effects.Intent{Key: "mail"}
	opstest.Must(runOnce(t, tm.Clones[0], mail, ":"))
	fork := func(settings string) *opstest.Project {
		p, own := tm.Clone(), t.TempDir()
		p.File(".baton.toml", settings)
		p.Git("init", "-q", "--bare", own)
		p.Git("remote", "rename", "origin", "upstream")
		p.Git("remote", "add", "origin", own)
		p.Git("remote", "add", "dead", filepath.Join(own, "nowhere"))
		return p
	}
	for _, settings := range []string{"", `sync = "manual"`} {
		if a, err := runOnce(t, fork(settings), mail, ":"); err != nil || a.Ran || a.State != "done" {
			t.Errorf("with the settings %q: %+v, %v", settings, a, err)
		}
	}
	p := fork("")
	p.Git("remote", "rename", "upstream", "contributor")
	if a, err := runOnce(t, p, mail, ":"); err != nil || !a.Ran {
		t.Errorf("with a stranger's ledger: %+v, %v", a, err)
	}
	told := fork(`sync = "manual"`)
	told.Must(os.Rename(tm.Hub.Dir, tm.Hub.Dir+".away"))
	if a, err := runOnce(t, told, mail, ":"); a.Ran || !errors.Is(err, ops.ErrRefused) {
		t.Errorf("when no remote that answers has the ledger: %+v, %v", a, err)
	}
}
