package hooks

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// guard shows a session, once, each entry that its tool call is about to go against.
// Only the repeat of an effect is held back, since a word after it would be too late.
func (a *call) guard(tx *txn.Tx) error {
	script := shell.Parse(a.Command, filepath.ToSlash(tx.Opts.Dir))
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
		a.Hold, err = a.once(tx, "this command was held back, since it would repeat an outside action. If the user wants it done again, run it once more.", effects)
	}
	if err != nil || a.Mute {
		return err
	}
	for _, group := range []struct {
		lead    string
		records []ledger.Record
	}{
		{"this command repeats an outside action:", effects},
		{"this command has been tried, and was ruled out:", deadEnds},
		{"this is on record about a file that you are changing. If your change goes against it, stop and tell the user:", onFiles},
	} {
		text, err := a.once(tx, group.lead, group.records)
		if a.tell(text); err != nil {
			return err
		}
	}
	return nil
}

// once words those of records that apply to the session and that it was not shown.
func (a *call) once(tx *txn.Tx, lead string, records []ledger.Record) (string, error) {
	if len(records) == 0 {
		return "", nil
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return "", err
	}
	n, err := notice(tx, lead, slices.DeleteFunc(slices.Clone(records), func(r ledger.Record) bool {
		return slices.Contains(a.state.Shown, r.ID) || !slices.Contains(txn.ScopesOf(task.ID), r.Scope)
	}))
	a.state.Shown = append(a.state.Shown, n.Shown()...)
	return n.String(), err
}

// notice gathers what a notice shows of records, each once.
func notice(tx *txn.Tx, lead string, records []ledger.Record) (brief.Notice, error) {
	n, seen := brief.Notice{Lead: lead, Now: tx.Now, Limit: 2500}, map[ledger.Hash]bool{}
	for _, r := range tx.Visible(records) {
		if seen[r.ID] {
			continue
		}
		if seen[r.ID] = true; r.Kind == ledger.Effect {
			n.Effects = append(n.Effects, brief.Effect{Record: r, Running: view.StateOf(tx, r) == view.Running})
			continue
		}
		e, err := briefing.EntryFor(tx, r, !tx.SeesPrivate())
		if err == nil {
			e.Reason, err = tx.Store.Reason(r.Reason)
		}
		if n.Entries = append(n.Entries, e); err != nil {
			return n, err
		}
	}
	return n, nil
}

// entriesOn returns the rulings and dead ends on files, constraints first.
func entriesOn(tx *txn.Tx, files []string) (list []ledger.Record, err error) {
	for _, kinds := range [][]ledger.Kind{{ledger.Constraint}, {ledger.Decision, ledger.DeadEnd}} {
		for _, file := range files[:min(len(files), 50)] {
			rel, outside := tx.RelativePath(file)
			if outside != nil {
				continue
			}
			some, err := tx.Store.About(rel, kinds, 100)
			if list = append(list, some...); err != nil {
				return nil, err
			}
		}
	}
	return list, nil
}

// entriesNaming returns the effects that commands would repeat, and the dead ends
// that name one of them or have a receipt of it.
func entriesNaming(tx *txn.Tx, commands [][]string) (effects, deadEnds []ledger.Record, err error) {
	commands = commands[:min(len(commands), 20)]
	runsAll := func(r ledger.Record) bool {
		named := r.Entry.Commands()
		return len(named) > 0 && !slices.ContainsFunc(named, func(argv []string) bool {
			return !slices.ContainsFunc(commands, func(c []string) bool { return slices.Equal(c, argv) })
		})
	}
	for _, argv := range commands {
		var found [3][]ledger.Record
		for i, kind := range []ledger.Kind{ledger.Effect, ledger.Receipt, ledger.DeadEnd} {
			if found[i], err = tx.Store.Naming(kind, argv); err != nil {
				return nil, nil, err
			}
		}
		effects = append(effects, slices.DeleteFunc(found[0], func(r ledger.Record) bool { return !runsAll(r) })...)
		for _, r := range slices.DeleteFunc(found[1], func(r ledger.Record) bool { return !runsAll(r) }) {
			citing, err := tx.Store.Citing(ledger.DeadEnd, r.ID)
			if deadEnds = append(deadEnds, citing...); err != nil {
				return nil, nil, err
			}
		}
		deadEnds = append(deadEnds, slices.DeleteFunc(found[2], func(r ledger.Record) bool {
			return !shell.Mentions(r.Entry.Text, argv) && !slices.ContainsFunc(r.Entry.Commands(), func(named []string) bool { return shell.Extends(argv, named) })
		})...)
	}
	effects, err = view.EffectsByKey(tx, effects)
	return slices.DeleteFunc(effects, func(r ledger.Record) bool { return r.Outcome == ledger.NotDone || r.Outcome == ledger.Failed }), deadEnds, err
}
