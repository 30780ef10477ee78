package hooks

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// The first lines of the guard's notices.
const (
	leadHeld = "this command was held back, since it would repeat an outside action. " +
		"If the user wants it done again, run it once more."
	leadEffects  = "this command repeats an outside action:"
	leadDeadEnds = "this command has been tried, and was ruled out:"
	leadFiles    = "this is on record about a file that you are changing. " +
		"If your change goes against it, stop and tell the user:"
)

// These limits bound the time that the guard takes for one tool call.
const (
	maxFiles    = 50
	maxPerFile  = 100 // entries
	maxCommands = 20
)

// guard shows a session, once, each entry that its tool call is about to go against.
// It refuses an edit against a hold, and once the repeat of an effect, since a warning afterwards would be too late.
func (a *call) guard(tx *txn.Tx) (err error) {
	script := shell.Parse(a.Command, filepath.ToSlash(tx.Abs(a.CommandDir)))
	if a.Kind == OnBeforeTool {
		a.Hold, err = a.refusal(tx, script)
		if err != nil || a.Hold != "" {
			return err
		}
	}
	files := slices.Clone(a.Files)
	for _, change := range script.Changes() {
		files = append(files, filepath.FromSlash(change.Path))
	}
	onFiles, err := entriesOn(tx, files)
	if err != nil {
		return err
	}
	effects, deadEnds, err := entriesNaming(tx, script.Commands())
	if err != nil || len(onFiles)+len(effects)+len(deadEnds) == 0 {
		return err
	}
	if a.Kind == OnBeforeTool && a.settings.Hooks.HoldEffects {
		a.Hold, err = a.showOnce(tx, leadHeld, effects)
		if err != nil {
			return err
		}
	}
	if a.Mute {
		return nil
	}
	for _, group := range []struct {
		lead    string
		records []ledger.Record
	}{
		{leadEffects, effects},
		{leadDeadEnds, deadEnds},
		{leadFiles, onFiles},
	} {
		text, err := a.showOnce(tx, group.lead, group.records)
		if err != nil {
			return err
		}
		a.tell(text)
	}
	return nil
}

// showOnce returns a notice of the records that apply to the session and that it has not been
// shown, or "" if there are none. It marks them as shown.
func (a *call) showOnce(tx *txn.Tx, lead string, records []ledger.Record) (string, error) {
	if len(records) == 0 {
		return "", nil
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return "", err
	}
	unseen := slices.DeleteFunc(slices.Clone(records), func(r ledger.Record) bool {
		return slices.Contains(a.state.Shown, r.ID) || !slices.Contains(txn.ScopesOf(task.ID), r.Scope)
	})
	n, err := notice(tx, lead, unseen)
	if err != nil {
		return "", err
	}
	a.state.Shown = append(a.state.Shown, n.Shown()...)
	return n.String(), nil
}

// entriesOn returns the constraints on files, and then the decisions and dead ends.
func entriesOn(tx *txn.Tx, files []string) ([]ledger.Record, error) {
	var list []ledger.Record
	for _, kinds := range [][]ledger.Kind{{ledger.Constraint}, {ledger.Decision, ledger.DeadEnd}} {
		for _, file := range files[:min(len(files), maxFiles)] {
			rel, err := tx.RelativePath(file)
			if err != nil {
				continue // it is outside the project
			}
			found, err := tx.Store.About(rel, kinds, maxPerFile)
			if err != nil {
				return nil, err
			}
			list = append(list, found...)
		}
	}
	return list, nil
}

// entriesNaming returns the effects that commands would repeat, and the dead ends
// that name one of the commands or have a receipt of it.
func entriesNaming(tx *txn.Tx, commands [][]string) (effects, deadEnds []ledger.Record, err error) {
	commands = commands[:min(len(commands), maxCommands)]
	var attempts []ledger.Record
	for _, argv := range commands {
		repeated, err := repeatedBy(tx, ledger.Effect, argv, commands)
		if err != nil {
			return nil, nil, err
		}
		attempts = append(attempts, repeated...)
		ruledOut, err := deadEndsOf(tx, argv, commands)
		if err != nil {
			return nil, nil, err
		}
		deadEnds = append(deadEnds, ruledOut...)
	}
	effects, err = view.EffectsByKey(tx, attempts)
	if err != nil {
		return nil, nil, err
	}
	effects = slices.DeleteFunc(effects, func(r ledger.Record) bool {
		return r.Outcome == ledger.NotDone || r.Outcome == ledger.Failed
	})
	return effects, deadEnds, nil
}

// repeatedBy returns the records of a kind that name argv, and whose commands are all in script.
func repeatedBy(tx *txn.Tx, kind ledger.Kind, argv []string, script [][]string) ([]ledger.Record, error) {
	found, err := tx.Store.Naming(kind, argv)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(found, func(r ledger.Record) bool { return !runsAll(script, r.Entry.Commands()) }), nil
}

// runsAll reports whether there are any commands, and script has each of them.
func runsAll(script, commands [][]string) bool {
	for _, argv := range commands {
		if !slices.ContainsFunc(script, func(other []string) bool { return slices.Equal(other, argv) }) {
			return false
		}
	}
	return len(commands) > 0
}

// deadEndsOf returns the dead ends that have a receipt of argv, which is one command of
// script, and then those that name it.
func deadEndsOf(tx *txn.Tx, argv []string, script [][]string) ([]ledger.Record, error) {
	receipts, err := repeatedBy(tx, ledger.Receipt, argv, script)
	if err != nil {
		return nil, err
	}
	var deadEnds []ledger.Record
	for _, r := range receipts {
		citing, err := tx.Store.Citing(ledger.DeadEnd, r.ID)
		if err != nil {
			return nil, err
		}
		deadEnds = append(deadEnds, citing...)
	}
	naming, err := tx.Store.Naming(ledger.DeadEnd, argv)
	if err != nil {
		return nil, err
	}
	extends := func(named []string) bool { return shell.Extends(argv, named) }
	for _, r := range naming {
		if shell.Mentions(r.Entry.Text, argv) || slices.ContainsFunc(r.Entry.Commands(), extends) {
			deadEnds = append(deadEnds, r)
		}
	}
	return deadEnds, nil
}
