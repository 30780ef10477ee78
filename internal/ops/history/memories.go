package history

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file keeps each file of a client's own memory as a session of the trail, with a step for each claim. So
// its claims are searched, shown, redacted and forgotten as any steps are. Unlike a transcript's steps, they
// follow their file: what the agent has struck from its memory, it no longer claims.

// changedMemories returns [backlog.memories].
func changedMemories(tx *txn.Tx, settings config.Settings, b backlog) map[string]agent.MemoryFile {
	changed := map[string]agent.MemoryFile{}
	for key := range b.state.Memories {
		changed[key] = agent.MemoryFile{}
	}
	if settings.Excludes(tx.Tree.Root) {
		return changed
	}
	for _, f := range agent.MemoryFiles(tx.Env, b.places.Roots()) {
		key := fmt.Sprintf("%s:%s%.6x", f.Client, trail.MemoryPrefix, sha256.Sum256([]byte(f.Path)))
		changed[key] = f
		if b.state.Memories[key] == digestOf(f.Path, f.Size, f.Modified) {
			delete(changed, key)
		}
	}
	if !store.Exists(tx.StoreDir) { // a file that is all about other projects is no reason to start a ledger
		maps.DeleteFunc(changed, func(_ string, f agent.MemoryFile) bool {
			memories, _ := agent.ReadMemories(f, b.places.Roots())
			return len(memories) == 0
		})
	}
	return changed
}

// saveMemories replaces the steps of the session with a key by the claims in a file. If that has no path, it is gone.
func saveMemories(tx *txn.Tx, key string, f agent.MemoryFile, roots []string) error {
	stored, known, err := tx.Store.Session(key)
	if err != nil {
		return err
	}
	stored.Client, stored.ID, _ = strings.Cut(key, ":")
	stored.Role = trail.Delegated
	steps, err := claimsIn(tx, f, roots)
	if err != nil {
		return err
	}
	if known || len(steps) > 0 {
		if _, err := tx.Store.SaveTrail(stored, steps, len(steps)); err != nil {
			return err
		}
	}
	return changeState(tx, func(s *state) {
		if s.Memories == nil {
			s.Memories = map[string]uint64{}
		}
		s.Memories[key] = digestOf(f.Path, f.Size, f.Modified)
		if f.Path == "" {
			delete(s.Memories, key)
		}
	})
}

func claimsIn(tx *txn.Tx, f agent.MemoryFile, roots []string) ([]trail.Step, error) {
	if f.Path == "" {
		return nil, nil
	}
	memories, err := agent.ReadMemories(f, roots)
	if err != nil {
		tx.Note("%v", err)
	}
	wasErased, err := tx.Store.WasErased()
	if err != nil {
		return nil, err
	}
	steps := make([]trail.Step, len(memories))
	for i, m := range memories {
		steps[i] = trail.Stored(trail.Step{
			Seq: i + 1, Kind: trail.Memory, At: m.At.UTC(), Text: m.Text, Prompt: m.Title,
		})
		if wasErased(steps[i]) {
			steps[i] = steps[i].Erase()
		}
	}
	return steps, nil
}
