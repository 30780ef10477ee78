package reviewing

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/standing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// reviewRules asks whether to keep each standing rule in turn.
func (a Commands) reviewRules(ctx context.Context, l *txn.Ledger, in *bufio.Reader, rules []standing.Rule) error {
	if len(rules) == 0 {
		return nil
	}
	a.Out.Say("these words of yours are given to every session here. " +
		"One that you keep becomes a constraint, which is shared if the ledger is")
	verdicts := map[byte]standing.Verdict{
		'k': standing.Keep, 'd': standing.Drop, 'e': standing.Everywhere, 'h': standing.Hold,
	}
	kept, dropped := 0, 0
	for i, r := range rules {
		fmt.Fprintf(os.Stderr, "\n[%d/%d] %s", i+1, len(rules), l.Secrets.Known().Mask(render.Rule(r)))
		prompt, keys := "[k]eep  [d]rop  keep [e]verywhere  ", "kdesq"
		if len(r.Paths) > 0 {
			prompt, keys = prompt+"keep and [h]old edits  ", keys+"h"
		}
		key, err := console.ReadKey(in, prompt+"[s]kip  [q]uit ", keys)
		if errors.Is(err, io.EOF) || key == 'q' {
			fmt.Fprintln(os.Stderr)
			break
		}
		if err != nil {
			return err
		}
		verdict, isGiven := verdicts[key]
		if !isGiven {
			fmt.Fprintln(os.Stderr, "skipped")
			continue
		}
		e, err := standing.Judge(ctx, l, r, verdict)
		if err != nil {
			return err
		}
		if verdict == standing.Drop {
			dropped++
			fmt.Fprintln(os.Stderr, "dropped")
			continue
		}
		kept++
		fmt.Fprintln(os.Stderr, "kept as "+e.Ref)
	}
	a.Out.Say("%d kept, %d dropped, %d left for later", kept, dropped, len(rules)-kept-dropped)
	return nil
}

// judgeByID gives a verdict on entries with onEntries, and on the standing rules among ids.
func (a Commands) judgeByID(ctx context.Context, l *txn.Ledger, ids []string, verdict standing.Verdict,
	onEntries func(ids []string) ([]view.Entry, error),
) (err error) {
	if i := slices.IndexFunc(ids, projects.IsQualified); i >= 0 {
		own, project, _ := strings.Cut(ids[i], "@")
		return command.Usagef("a verdict is given within its project; go to %s, and name %s there", project, own)
	}
	var list []view.Entry
	if ofEntries := slices.DeleteFunc(slices.Clone(ids), standing.IsRuleID); len(ofEntries) > 0 {
		list, err = onEntries(ofEntries)
	}
	if err != nil {
		return err
	}
	ofRules := slices.DeleteFunc(ids, func(id string) bool { return !standing.IsRuleID(id) })
	rules, err := standing.JudgeAll(ctx, l, ofRules, verdict)
	if err != nil {
		return err
	}
	list = append(list, rules...)
	return a.Out.Print(list, render.ListOn(a.Out.Screen(), list))
}
