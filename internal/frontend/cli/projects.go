package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file has the parts of search, sessions and redact that go across a person's projects.

// meansAll reports whether a command is for all the person's projects, and says so if no flag asked for that.
func (a app) meansAll(ctx context.Context, l *txn.Ledger, asked bool) bool {
	if asked || !projects.IsDefault(ctx, l) {
		return asked
	}
	a.Out.Say("this folder is no project, so this is for all your projects")
	return true
}

func (a app) searchEverywhere(ctx context.Context, l *txn.Ledger, question string, f view.Filter) error {
	results, err := projects.Search(ctx, l, question, f)
	if err != nil {
		return err
	}
	list := make([]view.Entry, len(results))
	for i, r := range results {
		list[i] = r.Entry
	}
	if len(list) == 0 {
		a.Out.Say("nothing matches in any of your projects; try other words")
	} else {
		a.sayHowToOpen(list[0].Ref)
	}
	return a.Out.Print(results, render.ListOn(a.Out.Screen(), list))
}

func (a app) sessionsEverywhere(ctx context.Context, l *txn.Ledger, limit int) error {
	list, err := projects.Sessions(ctx, l, limit)
	if err != nil {
		return err
	}
	var rows [][]screen.Cell
	for _, s := range list {
		rows = append(rows, render.SessionRow(a.Out.Screen(), s.Ref, s.Session, time.Now()))
	}
	if len(list) == 0 {
		a.Out.Say("no agent session was found in any of your projects")
	} else {
		a.sayHowToOpen(list[0].Ref)
	}
	return a.Out.Print(list, a.Out.Screen().Table(rows))
}

func (a app) sayHowToOpen(ref string) {
	if !a.Out.JSON {
		a.Out.Say("each id ends in its project, and opens in any folder: baton show %s", ref)
	}
}

// confirmNumbered shows what an id such as t3.41@shop names, and asks before that is erased. The number
// may have gone to something else, if the project's cache has been made anew or has given way to a ledger.
func (a app) confirmNumbered(ctx context.Context, l *txn.Ledger, id string) error {
	if !projects.IsQualified(id) || !strings.HasPrefix(strings.ToLower(strings.TrimSpace(id)), "t") {
		return nil
	}
	d, err := projects.Show(ctx, l, id)
	if err != nil {
		return err
	}
	if len(d.Exchanges) > 0 {
		d.Text += ". It begins: " + d.Exchanges[0].Request
	}
	a.Out.Say("%s is: %s", d.Ref, text.Head(text.Line(d.Text), 300))
	agreed, err := console.Confirm(eraseQuestion)
	if err == nil && !agreed {
		return command.WithStatus(command.Refused, errors.New("nothing was erased"))
	}
	return err
}
