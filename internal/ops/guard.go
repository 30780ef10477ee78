package ops

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
)

// guard shows a session, once, each entry that its tool call is about to go against.
// Only the repeat of an effect is held back, since a word after it would be too late.
func (a *attendance) guard(o *op) error {
	script := shell.Parse(a.Command, filepath.ToSlash(o.opts.Dir))
	files := slices.Clone(a.Files)
	for _, change := range script.Changes() {
		files = append(files, filepath.FromSlash(change.Path))
	}
	onFiles, err := o.entriesOn(files)
	if err != nil {
		return err
	}
	effects, deadEnds, err := o.entriesNaming(script.Commands())
	if err != nil || len(onFiles)+len(effects)+len(deadEnds) == 0 {
		return err
	}
	if a.Event == OnBeforeTool && a.settings.Hooks.HoldEffects {
		a.Hold, err = a.once(o, "this command was held back, since it would repeat an outside action. If the user wants it done again, run it once more.", effects)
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
		text, err := a.once(o, group.lead, group.records)
		if a.tell(text); err != nil {
			return err
		}
	}
	return nil
}

// once words those of records that apply to the session and that it was not shown.
func (a *attendance) once(o *op, lead string, records []ledger.Record) (string, error) {
	if len(records) == 0 {
		return "", nil
	}
	task, err := o.currentTask()
	if err != nil {
		return "", err
	}
	n, err := o.notice(lead, slices.DeleteFunc(slices.Clone(records), func(r ledger.Record) bool {
		return slices.Contains(a.watch.Shown, r.ID) || !slices.Contains(scopesOf(task.ID), r.Scope)
	}))
	a.watch.Shown = append(a.watch.Shown, n.Shown()...)
	return n.String(), err
}

// notice gathers what a notice shows of records, each once.
func (o *op) notice(lead string, records []ledger.Record) (brief.Notice, error) {
	n, seen := brief.Notice{Lead: lead, Now: o.now, Limit: 2500}, map[ledger.Hash]bool{}
	for _, r := range o.visible(records) {
		if seen[r.ID] {
			continue
		}
		if seen[r.ID] = true; r.Kind == ledger.Effect {
			n.Effects = append(n.Effects, brief.Effect{Record: r, Running: o.stateOf(r) == running})
			continue
		}
		e, err := o.briefEntry(r, !o.seesPrivate())
		if err == nil {
			e.Reason, err = o.tx.Reason(r.Reason)
		}
		if n.Entries = append(n.Entries, e); err != nil {
			return n, err
		}
	}
	return n, nil
}

// entriesOn returns the rulings and dead ends on files, constraints first.
func (o *op) entriesOn(files []string) (list []ledger.Record, err error) {
	for _, kinds := range [][]ledger.Kind{{ledger.Constraint}, {ledger.Decision, ledger.DeadEnd}} {
		for _, file := range files[:min(len(files), 50)] {
			rel, outside := o.relative(file)
			if outside != nil {
				continue
			}
			some, err := o.tx.About(rel, kinds, 100)
			if list = append(list, some...); err != nil {
				return nil, err
			}
		}
	}
	return list, nil
}

// entriesNaming returns the effects that commands would repeat, and the dead ends
// that name one of them or have a receipt of it.
func (o *op) entriesNaming(commands [][]string) (effects, deadEnds []ledger.Record, err error) {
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
			if found[i], err = o.tx.Naming(kind, argv); err != nil {
				return nil, nil, err
			}
		}
		effects = append(effects, slices.DeleteFunc(found[0], func(r ledger.Record) bool { return !runsAll(r) })...)
		for _, r := range slices.DeleteFunc(found[1], func(r ledger.Record) bool { return !runsAll(r) }) {
			citing, err := o.tx.Citing(ledger.DeadEnd, r.ID)
			if deadEnds = append(deadEnds, citing...); err != nil {
				return nil, nil, err
			}
		}
		deadEnds = append(deadEnds, slices.DeleteFunc(found[2], func(r ledger.Record) bool {
			return !shell.Mentions(r.Entry.Text, argv) && !slices.ContainsFunc(r.Entry.Commands(), func(named []string) bool { return shell.Extends(argv, named) })
		})...)
	}
	effects, err = o.byKey(effects, nil)
	return slices.DeleteFunc(effects, func(r ledger.Record) bool { return r.Outcome == ledger.NotDone || r.Outcome == ledger.Failed }), deadEnds, err
}
