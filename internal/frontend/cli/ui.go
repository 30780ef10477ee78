package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/web"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/txn"
)

// A site is where the pages are served.
type site struct {
	URL      string `json:"url"` // the link, which is the only way in
	ReadOnly bool   `json:"read_only"`
}

func (a app) uiCommand() *cobra.Command {
	var (
		port   uint16
		noOpen bool
	)
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "See and correct the work, the sessions and the brief, in a web browser",
		Long: `Serve this clone's pages to this machine only, until Ctrl-C: where the work stands,
each session to read, what waits for review, a timeline of the agents, and search.
Outside a project, it opens on the list of all your projects.
It prints a link with a secret key, which the pages require, and opens your browser.

Started by an agent, or without a terminal, the pages are read-only.`,
		Example: `  baton ui
  baton ui --port 7421 --no-open   # to reach it through ssh -L 7421:127.0.0.1:7421`,
		Args: command.ArgCount(0, 0),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on `PORT` (default: any that is free)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		return a.serveUI(ctx, l, port, !noOpen)
	})
	return cmd
}

// serveUI serves the pages on loopback until the program is interrupted.
func (a app) serveUI(ctx context.Context, l *txn.Ledger, port uint16, openBrowser bool) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return fmt.Errorf("cannot listen on that port; give another with --port: %w", err)
	}
	isPerson := l.IsPerson()
	visit := web.Visit{
		Project: l.ProjectName(),
		Open: func(ctx context.Context, opts txn.Options) (*txn.Ledger, error) {
			opts.Terminal = isPerson
			return ops.Open(ctx, opts)
		},
	}
	if !isPerson {
		visit.ReadOnly = "an agent or a script started baton ui. To review, run it in a terminal of your own"
		a.Out.Say("the pages are read-only: %s", visit.ReadOnly)
	}
	pages := web.NewLocal(visit)
	if projects.IsDefault(ctx, l) {
		pages.First = "projects"
	}
	if err := history.Update(ctx, l); err != nil { // here it can show its progress
		return errors.Join(err, listener.Close())
	}
	origin := "http://" + listener.Addr().String()
	link := origin + pages.Link()
	if err := a.Out.Print(site{URL: link, ReadOnly: !isPerson}, link+"\n"); err != nil {
		return errors.Join(err, listener.Close())
	}
	if isPerson {
		a.Out.Say("whoever has this link can approve in your name, so give it to no agent; Ctrl-C ends it")
		if openBrowser {
			console.OpenBrowser(origin + pages.OneTimeLink())
		}
	}
	srv := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = srv.Close() }) // a verdict is atomic, so none is left half given
	if err := srv.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
