package arrival

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/ops/txn"
)

// briefPath has the form of the other files with a brief, which erasing looks for.
func briefPath(l *txn.Ledger, ref string) string {
	return filepath.Join(l.Followed().StoreDir, "handoff-"+ref+"-waiting.md")
}

// LeaveBrief saves a handoff's brief for a client that takes no first prompt, and returns the file's path.
// The caller removes it when the client has ended.
func LeaveBrief(l *txn.Ledger, ref, text string) (path string, err error) {
	path = briefPath(l, ref)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", fmt.Errorf("cannot save the brief for the agent to read: %w", err)
	}
	return path, nil
}

func deliveredKey(ref string) string { return "delivered/" + ref }

// LeftBrief returns the brief that was left for a handoff, or "" if there is none or it was delivered.
func LeftBrief(tx *txn.Tx, ref string) (string, error) {
	var delivered bool
	if err := tx.Store.LocalState(deliveredKey(ref), &delivered); err != nil || delivered {
		return "", err
	}
	text, _ := os.ReadFile(briefPath(tx.Ledger, ref)) // most handoffs have theirs in the prompt
	return string(text), nil
}

// Deliver records that a session has had the brief that was left for a handoff.
func Deliver(tx *txn.Tx, ref string) error { return tx.Store.SetLocalState(deliveredKey(ref), true) }
