package cli

import (
	"context"
	"time"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/overview"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/userdirs"
)

// overview is what baton does when it is given no command.
func (a app) overview(ctx context.Context, l *txn.Ledger, _ []string) error {
	if a.Out.JSON {
		return command.Usagef("this overview is for reading; a program can use baton status --json")
	}
	if projects.IsDefault(ctx, l) {
		const fitOnScreen = 6
		list, rest, err := overview.OfAll(ctx, l, fitOnScreen)
		if err != nil {
			return err
		}
		return a.Out.Print(nil, render.Overviews(a.Out.Screen(), list, len(rest), userdirs.Home(l.Env.Get), time.Now()))
	}
	o, err := overview.Of(ctx, l)
	if err != nil {
		return err
	}
	return a.Out.Print(nil, render.Overview(a.Out.Screen(), o, time.Now()))
}
