package evidence

import (
	"math"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Rerun is the way to test one claim again.
type Rerun struct {
	Claim ledger.Record
	Argv  []string
	Dir   string // from the top of the worktree, or "" if the claim has no command
	// Permitted says that this clone has permission to run the command unasked.
	Permitted bool
	// Refusal, if set, says why it can never be run.
	Refusal string

	target target
	millis int64 // how long its last run took
}

// RerunOf returns the way to test a claim again. That there is none is no error: the
// result's Refusal says why.
func RerunOf(tx *txn.Tx, claim ledger.Record) (Rerun, error) {
	r := Rerun{Claim: claim, millis: math.MaxInt64, target: target{claims: []ledger.Hash{claim.ID}}}
	last, err := lastReceipt(tx, claim)
	if err != nil {
		return r, err
	}
	if run := last.Entry.Run; run != nil {
		r.Argv, r.Dir, r.millis = run.Argv, run.Dir, run.Millis
		r.target.on = last.Entry.On
		r.target.expect = receipt.Expectation{Exit: run.ExpectExit, Output: run.ExpectOutput}
	}
	if command := claim.Entry.Command; command != "" {
		r.Dir = "."
		r.target.on = claim.Entry.On
		// Keep the arguments of a run made here, since permission was given for exactly
		// those. A receipt from elsewhere must not choose what is run.
		if last.Origin != nil || r.Argv == nil {
			r.Argv = receipt.Argv(command)
		}
	}
	r.Refusal, err = r.refusal(tx)
	if err != nil || r.Refusal != "" {
		return r, err
	}
	r.Permitted, err = tx.Store.HasPermission(r.Dir, r.Argv)
	return r, err
}

// refusal returns why the command can never be run again, or "".
func (r Rerun) refusal(tx *txn.Tx) (string, error) {
	if r.Dir == "" {
		return "it has no receipt; give it one with: baton run --claim " + r.Claim.Ref + " -- COMMAND", nil
	}
	line, exact := receipt.Line(r.Argv, nil)
	intact := len(r.Argv) > 0 && exact && !strings.Contains(line, secret.Marker)
	_, patternErr := r.target.expect.Pattern()
	validPattern := patternErr == nil
	if !intact || !validPattern || !filepath.IsLocal(filepath.FromSlash(r.Dir)) {
		return "its command is an effect's, held a secret or could not be kept exactly, so it is never run again", nil
	}
	may, err := view.MayTest(tx, r.Claim, line, r.Dir)
	if err != nil || !may {
		return "it is a person's check with no command, and no person has run this one for it here", err
	}
	spellings := []string{line}
	if own := r.Claim.Entry.Command; own != "" && own != line {
		spellings = append(spellings, own)
	}
	for _, command := range spellings {
		effects, err := tx.Store.Count(store.Query{Kinds: []ledger.Kind{ledger.Effect}, Command: command})
		if err != nil {
			return "", err
		}
		if effects > 0 {
			return "its command is an effect's, so it is never run again", nil
		}
	}
	return "", nil
}

// lastReceipt returns a claim's latest receipt of this clone, or else of any.
func lastReceipt(tx *txn.Tx, claim ledger.Record) (ledger.Record, error) {
	runs, err := view.RunsOf(tx, claim)
	if err != nil {
		return ledger.Record{}, err
	}
	if len(runs) > 0 {
		r, _, err := tx.Store.Record(runs[0].Receipt)
		return r, err
	}
	p, err := view.ProofFromReceipts(tx, claim)
	return p.Receipt, err
}
