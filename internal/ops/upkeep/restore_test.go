package upkeep_test

import (
	"errors"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/upkeep"
)

// Pruning leaves the clone with a shorter trail than its backup has.
func TestAnOldBackupDoesNotBringBackAnErasedStep(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("The door code is blue heron").Say("I will mind the orders table.")
	p.Pass(handoff.PassOptions{})
	before := p.Backup(upkeep.BackupOptions{})
	opstest.Must(entries.Redact(t.Context(), p.Person(), "t1.1"))
	p.Must(store.Write(t.Context(), p.Person().StoreDir, func(tx *store.Tx) error {
		sessions, err := tx.Sessions()
		if err != nil {
			return err
		}
		_, err = tx.PruneSession(sessions[0])
		return err
	}))
	opstest.Must(p.Restore(before, upkeep.RestoreOptions{}))
	p.Expect(p.Stored(), "orders table", "!blue heron")
}

func TestAnOldBackupForgetsNoEffect(t *testing.T) {
	p := opstest.NewProject(t)
	l := p.Agent("codex", "s1")
	opstest.Must(effects.Begin(t.Context(), l, effects.Intent{Key: "mail"}))
	opstest.Must(effects.Settle(t.Context(), p.Person(), "mail", "not-done", ""))
	before := p.Backup(upkeep.BackupOptions{})
	for _, key := range []string{"mail", "refund"} {
		opstest.Must(effects.Begin(t.Context(), l, effects.Intent{Key: key}))
		opstest.Must(effects.Settle(t.Context(), l, key, "done", ""))
	}
	opstest.Must(p.Restore(before, upkeep.RestoreOptions{}))
	for _, key := range []string{"mail", "refund"} {
		if e, err := effects.Begin(t.Context(), l, effects.Intent{Key: key}); !errors.Is(err, ops.ErrRefused) || e.State != "done" {
			t.Errorf("%s is %s, error %v", key, e.State, err)
		}
	}
}
