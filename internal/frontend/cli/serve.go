package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/server"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/sys/userdirs"
)

// serving holds the flags that all of baton serve's commands have.
type serving struct {
	*app
	data, db string
}

func (a *app) serveCommand() *cobra.Command {
	var (
		s      = &serving{app: a}
		config server.Config
		at     server.Listen
	)
	cmd := s.command("serve", "Serve many projects over HTTP, with a JSON API, MCP and web pages", 0, func(ctx context.Context, h *hub.Hub, _ []string) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // so that a second signal ends it at once
		if config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil)); a.json {
			config.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
		}
		config.OIDC.ClientSecret = os.Getenv("BATON_OIDC_CLIENT_SECRET")
		config.Cache = filepath.Join(s.data, "cache")
		if err := os.MkdirAll(config.Cache, 0o700); err != nil {
			return fmt.Errorf("cannot make the cache's folder; give another with --data: %w", err)
		}
		srv, err := server.New(ctx, h, config)
		if err != nil {
			return err
		}
		return srv.Run(ctx, at)
	})
	cmd.Example = "  baton serve project create shop\n  baton serve token create shop ci --role agent\n  baton serve"
	cmd.PersistentFlags().StringVar(&s.data, "data", "", "keep the caches, and the SQLite database, in `DIR` (default $BATON_DATA, else baton/server in the user's data folder)")
	cmd.PersistentFlags().StringVar(&s.db, "db", "", "use the PostgreSQL database at `URL`, or an SQLite file (default $BATON_DB)")
	f := cmd.Flags()
	f.StringVar(&at.Address, "listen", "127.0.0.1:7420", "listen on `HOST:PORT`")
	f.StringVar(&at.Metrics, "metrics", "", "serve Prometheus metrics on `HOST:PORT`, with no token")
	f.StringVar(&at.Cert, "tls-cert", "", "serve HTTPS with the certificate chain in `FILE`")
	f.StringVar(&at.Key, "tls-key", "", "the certificate's private key, in `FILE`")
	f.IntVar(&config.Rate, "rate", 50, "allow each caller `N` requests a second; 0 for any number")
	f.StringVar(&config.URL, "url", "", "the `URL` at which clients reach the server")
	f.StringVar(&config.OIDC.Issuer, "oidc-issuer", "", "also accept tokens signed by the issuer at `URL`")
	f.StringVar(&config.OIDC.Audience, "oidc-audience", "", "the `AUDIENCE` that they must have (default --url)")
	f.StringVar(&config.OIDC.Claim, "oidc-claim", "baton_roles", "the `CLAIM` that lists roles, each as PROJECT:ROLE")
	f.StringVar(&config.OIDC.ClientID, "oidc-client-id", "", "let people sign in to the pages through the issuer, as its client `ID` (secret: $BATON_OIDC_CLIENT_SECRET)")
	f.StringSliceVar(&config.OIDC.Scopes, "oidc-scope", nil, "a `SCOPE` that the issuer needs to include that claim")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.AddCommand(s.projectCommand(), s.tokenCommand())
	return cmd
}

// command returns one that takes so many arguments, and runs do on the hub.
func (s *serving) command(use, short string, arguments int, do func(context.Context, *hub.Hub, []string) error) *cobra.Command {
	cmd := s.app.command(use, short, arguments, arguments, nil)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s.started = true
		if s.data = cmp.Or(s.data, os.Getenv("BATON_DATA")); s.data == "" {
			if userdirs.Home(os.Getenv) == "" {
				return usagef("there is no home folder for the server's data; name a folder with --data")
			}
			s.data = filepath.Join(userdirs.DataHome(os.Getenv), "baton", "server")
		}
		h, err := hub.Open(cmd.Context(), cmp.Or(s.db, os.Getenv("BATON_DB"), filepath.Join(s.data, "hub.db")))
		if err != nil {
			return err
		}
		defer func() { _ = h.Close() }()
		return do(cmd.Context(), h, args)
	}
	return cmd
}

// parent returns a command that only holds others, each of which gets its line of example.
func parent(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.Example = example
	for i, line := range strings.Split(example, "\n") {
		commands[i].Example = line
	}
	cmd.AddCommand(commands...)
	return cmd
}

func (s *serving) projectCommand() *cobra.Command {
	return parent("project", "Create and list the server's projects", "  baton serve project create shop\n  baton serve project list",
		s.command("create NAME", "Create a project", 1, func(ctx context.Context, h *hub.Hub, args []string) error {
			p, err := replica.CreateProject(ctx, h, args[0])
			if err != nil {
				return err
			}
			return s.print(p, fmt.Sprintf("Created %s. Give it a token with: baton serve token create %[1]s NAME --role agent\n", p.Name))
		}),
		s.command("list", "List the projects", 0, func(ctx context.Context, h *hub.Hub, _ []string) error {
			list, err := h.Projects(ctx)
			if err != nil {
				return err
			}
			var out strings.Builder
			for _, p := range list {
				fmt.Fprintln(&out, p.Name)
			}
			return s.print(list, out.String())
		}))
}

func (s *serving) tokenCommand() *cobra.Command {
	var role string
	var days int
	inProject := func(use, short string, arguments int, do func(context.Context, *hub.Hub, hub.Project, []string) (any, string, error)) *cobra.Command {
		return s.command(use, short, arguments, func(ctx context.Context, h *hub.Hub, args []string) error {
			p, err := h.Project(ctx, args[0])
			if err != nil {
				return err
			}
			value, plain, err := do(ctx, h, p, args[1:])
			if err != nil {
				return err
			}
			return s.print(value, plain)
		})
	}
	create := inProject("create PROJECT NAME", "Make a token, and print its secret this once", 2, func(ctx context.Context, h *hub.Hub, p hub.Project, args []string) (any, string, error) {
		t, err := h.CreateToken(ctx, p, args[0], hub.Role(role), time.Now(), days)
		return t, t.Secret + "\n", err
	})
	create.Flags().StringVar(&role, "role", string(hub.Agent), "its `ROLE`: reader, agent, reviewer or admin")
	create.Flags().IntVar(&days, "days", hub.DefaultDays, "it expires after `N` days")
	return parent("token", "Create, list and revoke a project's tokens",
		"  baton serve token create shop ci --role agent\n  baton serve token list shop\n  baton serve token revoke shop 5d21f8c3a0b1",
		create,
		inProject("list PROJECT", "List the tokens", 1, func(ctx context.Context, h *hub.Hub, p hub.Project, _ []string) (any, string, error) {
			list, err := h.Tokens(ctx, p)
			return list, tokenLines(list...), err
		}),
		inProject("revoke PROJECT ID", "Revoke a token", 2, func(ctx context.Context, h *hub.Hub, p hub.Project, args []string) (any, string, error) {
			t, err := h.RevokeToken(ctx, p, args[0])
			return t, tokenLines(t), err
		}))
}

func tokenLines(tokens ...hub.Token) string {
	var out strings.Builder
	for _, t := range tokens {
		state := "until " + t.Expires.Format(time.DateOnly)
		if t.Revoked {
			state = "revoked"
		} else if t.Expires.Before(time.Now()) {
			state = "expired"
		}
		fmt.Fprintf(&out, "%s  %-8s  %-16s  %s\n", t.ID, t.Role, state, t.Name)
	}
	return out.String()
}
