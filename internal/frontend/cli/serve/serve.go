// Package serve is the command "baton serve", and its subcommands for projects and tokens.
package serve

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/server"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/sys/gitignore"
	"github.com/baton/baton/internal/sys/userdirs"
)

// An app holds what "baton serve" and its subcommands share.
type app struct {
	out               *console.Output
	started           func()
	dataDir, database string
}

// Command returns "baton serve", which prints to out. It calls started once the arguments are accepted.
func Command(out *console.Output, started func()) *cobra.Command {
	var (
		s      = &app{out: out, started: started}
		config server.Config
		listen server.Listen
	)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve many projects over HTTP, with a JSON API, MCP and web pages",
		Example: `  baton serve project create shop
  baton serve token create shop ci --role agent
  baton serve`,
		Args: command.ArgCount(0, 0),
		RunE: s.withHub(func(ctx context.Context, h *hub.Hub, _ []string) error {
			return s.serve(ctx, h, config, listen)
		}),
	}
	shared := cmd.PersistentFlags()
	shared.StringVar(&s.dataDir, "data", "", "keep the caches, and the SQLite database, in `DIR` "+
		"(default $BATON_DATA, else baton/server in the user's data folder)")
	shared.StringVar(&s.database, "db", "",
		"use the PostgreSQL database at `URL`, or an SQLite file (default $BATON_DB)")

	f := cmd.Flags()
	f.StringVar(&listen.Address, "listen", "127.0.0.1:7420", "listen on `HOST:PORT`")
	f.StringVar(&listen.Metrics, "metrics", "", "serve Prometheus metrics on `HOST:PORT`, without authentication")
	f.StringVar(&listen.Cert, "tls-cert", "", "serve HTTPS with the certificate chain in `FILE`")
	f.StringVar(&listen.Key, "tls-key", "", "the certificate's private key, in `FILE`")
	f.IntVar(&config.Rate, "rate", 50, "allow each caller `N` requests a second; 0 for no limit")
	f.StringVar(&config.URL, "url", "", "the `URL` at which clients reach the server")
	f.StringVar(&config.OIDC.Issuer, "oidc-issuer", "", "also accept tokens signed by the issuer at `URL`")
	f.StringVar(&config.OIDC.Audience, "oidc-audience", "",
		"the `AUDIENCE` that the issuer's tokens must have (default --url)")
	f.StringVar(&config.OIDC.Claim, "oidc-claim", "baton_roles", "the `CLAIM` that lists roles, each as PROJECT:ROLE")
	f.StringVar(&config.OIDC.ClientID, "oidc-client-id", "",
		"let people sign in to the pages through the issuer, with this client `ID` (secret: $BATON_OIDC_CLIENT_SECRET)")
	f.StringSliceVar(&config.OIDC.Scopes, "oidc-scope", nil,
		"a `SCOPE` to request at sign-in, if the issuer needs one to include the roles claim")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.AddCommand(s.projectCommand(), s.tokenCommand())
	return cmd
}

// serve runs the server until the program is interrupted.
func (s *app) serve(ctx context.Context, h *hub.Hub, config server.Config, listen server.Listen) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends it at once

	config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	if s.out.JSON {
		config.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	config.OIDC.ClientSecret = os.Getenv("BATON_OIDC_CLIENT_SECRET")
	config.Cache = filepath.Join(s.dataDir, "cache")
	if err := os.MkdirAll(config.Cache, 0o700); err != nil {
		return fmt.Errorf("cannot make the cache's folder; give another with --data: %w", err)
	}
	if err := gitignore.Add(config.Cache, gitignore.Everything); err != nil {
		return fmt.Errorf("cannot write to the cache's folder; give another with --data: %w", err)
	}
	journal, err := s.openJournal(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = journal.Close() }()
	config.Journal = journal
	srv, err := server.New(ctx, h, config)
	if err != nil {
		return err
	}
	return srv.Run(ctx, listen)
}

// withHub returns a command's RunE, which runs do on the server's database.
func (s *app) withHub(do func(context.Context, *hub.Hub, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s.started()
		if s.dataDir == "" {
			dir, err := defaultDataDir()
			if err != nil {
				return err
			}
			s.dataDir = dir
		}
		database := cmp.Or(s.database, os.Getenv("BATON_DB"), filepath.Join(s.dataDir, "hub.db"))
		h, err := hub.Open(cmd.Context(), database)
		if err != nil {
			return err
		}
		defer func() { _ = h.Close() }()
		return do(cmd.Context(), h, args)
	}
}

// openJournal opens the journal. It is in the state folder, so that a restore of the data folder leaves it be.
func (s *app) openJournal(ctx context.Context) (*hub.Journal, error) {
	const fix = "set XDG_STATE_HOME to a lasting folder outside the data folder"
	data, err := filepath.Abs(s.dataDir)
	if err != nil {
		return nil, err
	}
	state := userdirs.State(os.Getenv)
	if state == "" || os.MkdirAll(state, 0o700) != nil { // as for a service that has no home folder
		state = data
	}
	path := filepath.Join(state, "server-journal.db")
	if within, err := filepath.Rel(data, path); err == nil && filepath.IsLocal(within) {
		s.out.Say("a restore of the data folder would undo the journal %s; %s", path, fix)
	}
	journal, err := hub.OpenJournal(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w; if it is damaged, remove it; if it cannot be written, %s", err, fix)
	}
	return journal, nil
}

func defaultDataDir() (string, error) {
	if dir := os.Getenv("BATON_DATA"); dir != "" {
		return dir, nil
	}
	if userdirs.Home(os.Getenv) == "" {
		return "", command.Usagef("there is no home folder for the server's data; name a folder with --data")
	}
	return filepath.Join(userdirs.DataHome(os.Getenv), "baton", "server"), nil
}
