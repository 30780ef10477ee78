package recalling

import (
	"slices"

	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// ForFailure returns what last put right the error of a command, in another session. found is false
// if there is nothing to tell, as when that was only to run the command which has now failed.
func ForFailure(tx *txn.Tx, failed trail.Step) (fix recall.Memory, found bool, err error) {
	fixes, err := tx.Store.Past().Fixes(recall.Signatures(failed.Output))
	if err != nil || len(fixes) == 0 {
		return fix, false, err
	}
	own, err := ownPast(tx)
	if err != nil {
		return fix, false, err
	}
	fixes, err = permitted(tx, slices.DeleteFunc(fixes, func(m recall.Memory) bool {
		wasTried := len(m.First)+len(m.Files) == 0 && m.Worked == shell.WithoutOutput(failed.Text)
		return wasTried || slices.Contains(own, m.Session) && !tx.IsSubagent()
	}))
	if err != nil || len(fixes) == 0 {
		return fix, false, err
	}
	return slices.MaxFunc(fixes, func(a, b recall.Memory) int { return a.At.Compare(b.At) }), true, nil
}
