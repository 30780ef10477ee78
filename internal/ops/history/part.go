package history

import (
	"path/filepath"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/past"
	"github.com/baton/baton/internal/ops/txn"
)

// ownPart returns a test of whether an exchange of a session is the project's. Of a session that began above
// the project, those are only the ones that worked in it. The rest must not reach its agents.
func ownPart(tx *txn.Tx, s trail.Session) (func(exchange []trail.Step) bool, error) {
	whole := func([]trail.Step) bool { return true }
	if _, inside := shell.Within(filepath.ToSlash(tx.Tree.Root), filepath.ToSlash(s.Dir)); inside || tx.Host != nil {
		return whole, nil
	}
	places, err := tx.Places()
	if err != nil || !places.BeganAbove(s) {
		return whole, err
	}
	return places.WorkedHere, nil
}

// digestOfSteps is [past.DigestOf] for steps of a session.
func digestOfSteps(tx *txn.Tx, s trail.Session, steps []trail.Step, from past.Span) (past.Digest, error) {
	isOwn, err := ownPart(tx, s)
	if err != nil {
		return past.Digest{}, err
	}
	return past.DigestOf(steps, from, filepath.ToSlash(tx.Tree.Root), isOwn)
}
