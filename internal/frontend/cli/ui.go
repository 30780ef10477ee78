package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/web"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
)

// A site is where the pages are served.
type site struct {
	URL      string `json:"url"` // the link, which is the only way in
	ReadOnly bool   `json:"read_only"`
}

func (a *app) uiCommand() *cobra.Command {
	var (
		port   uint16
		noOpen bool
	)
	cmd := a.command("ui", "See what agents believe, and review it, in a browser", 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
		if err != nil {
			return fmt.Errorf("cannot listen on that port; give another with --port: %w", err)
		}
		visit := web.Visit{Project: l.Name(), Open: func(ctx context.Context, opts txn.Options) (*txn.Ledger, error) {
			opts.Terminal = l.IsPerson()
			return ops.Open(ctx, opts)
		}}
		if !l.IsPerson() {
			visit.ReadOnly = "an agent or a script started baton ui. To review, run it in a terminal of your own"
			a.say("the pages are read-only: %s", visit.ReadOnly)
		}
		pages, origin := web.NewLocal(visit), "http://"+listener.Addr().String()
		if err := a.print(site{origin + pages.Link(), !l.IsPerson()}, origin+pages.Link()+"\n"); err != nil {
			return errors.Join(err, listener.Close())
		}
		if l.IsPerson() {
			a.say("whoever has this link can approve in your name, so give it to no agent; Ctrl-C ends it")
		}
		if l.IsPerson() && !noOpen {
			openBrowser(origin + pages.OneTimeLink())
		}
		srv := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
		context.AfterFunc(ctx, func() { _ = srv.Close() }) // a verdict is atomic, so none is left half given
		if err := srv.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	cmd.Long = `Serve this clone's pages to this machine only, until Ctrl-C: where the task stands,
what waits for review, a timeline of the agents, each entry's history, and search.
It prints a link, which is the only way in, and opens it in your browser.

Started by an agent, or without a terminal, the pages are read-only.`
	cmd.Example = "  baton ui\n  baton ui --port 7421 --no-open   # to reach it through ssh -L 7421:127.0.0.1:7421"
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on `PORT` (default: any that is free)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	return cmd
}

// openBrowser tries to. If it cannot, the person still has the link.
func openBrowser(url string) {
	var argv []string
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		argv = []string{browser}
	case runtime.GOOS == "darwin":
		argv = []string{"open"}
	case runtime.GOOS == "windows":
		argv = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "": // with neither, it would start a browser in the terminal
		argv = []string{"xdg-open"}
	default:
		return
	}
	go func() { _ = exec.Command(argv[0], append(argv[1:], url)...).Run() }()
}
