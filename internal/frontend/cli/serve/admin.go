package serve

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
)

// parentCommand returns a command that only holds others. Its example is theirs together.
func parentCommand(use, short string, commands ...*cobra.Command) *cobra.Command {
	var examples []string
	for _, sub := range commands {
		examples = append(examples, sub.Example)
	}
	cmd := &cobra.Command{
		Use:     use,
		Short:   short,
		Example: strings.Join(examples, "\n"),
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

func (s *app) projectCommand() *cobra.Command {
	create := &cobra.Command{
		Use:     "create NAME",
		Short:   "Create a project",
		Example: "  baton serve project create shop",
		Args:    command.ArgCount(1, 1),
		RunE:    s.withHub(s.createProject),
	}
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the projects",
		Example: "  baton serve project list",
		Args:    command.ArgCount(0, 0),
		RunE:    s.withHub(s.listProjects),
	}
	return parentCommand("project", "Create and list the server's projects", create, list)
}

func (s *app) createProject(ctx context.Context, h *hub.Hub, args []string) error {
	p, err := replica.CreateProject(ctx, h, args[0])
	if err != nil {
		return err
	}
	const created = "Created %s. Give it a token with: baton serve token create %[1]s NAME --role agent\n"
	return s.out.Print(p, fmt.Sprintf(created, p.Name))
}

func (s *app) listProjects(ctx context.Context, h *hub.Hub, _ []string) error {
	projects, err := h.Projects(ctx)
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, p := range projects {
		fmt.Fprintln(&out, p.Name)
	}
	return s.out.Print(projects, out.String())
}

func (s *app) tokenCommand() *cobra.Command {
	list := &cobra.Command{
		Use:     "list PROJECT",
		Short:   "List the tokens",
		Example: "  baton serve token list shop",
		Args:    command.ArgCount(1, 1),
		RunE:    s.withHub(s.listTokens),
	}
	revoke := &cobra.Command{
		Use:     "revoke PROJECT ID",
		Short:   "Revoke a token",
		Example: "  baton serve token revoke shop 5d21f8c3a0b1",
		Args:    command.ArgCount(2, 2),
		RunE:    s.withHub(s.revokeToken),
	}
	return parentCommand("token", "Create, list and revoke a project's tokens", s.createTokenCommand(), list, revoke)
}

func (s *app) createTokenCommand() *cobra.Command {
	var (
		role string
		days int
	)
	cmd := &cobra.Command{
		Use:     "create PROJECT NAME",
		Short:   "Create a token and print its secret, which is never shown again",
		Example: "  baton serve token create shop ci --role agent",
		Args:    command.ArgCount(2, 2),
	}
	cmd.Flags().StringVar(&role, "role", string(hub.Agent), "its `ROLE`: reader, agent, reviewer or admin")
	cmd.Flags().IntVar(&days, "days", hub.DefaultDays, "it expires after `N` days")

	cmd.RunE = s.withHub(func(ctx context.Context, h *hub.Hub, args []string) error {
		p, err := h.Project(ctx, args[0])
		if err != nil {
			return err
		}
		t, err := h.CreateToken(ctx, p, args[1], hub.Role(role), time.Now(), days)
		if err != nil {
			return err
		}
		return s.out.Print(t, t.Secret+"\n")
	})
	return cmd
}

func (s *app) listTokens(ctx context.Context, h *hub.Hub, args []string) error {
	p, err := h.Project(ctx, args[0])
	if err != nil {
		return err
	}
	if err := s.syncJournal(ctx, h, p); err != nil {
		return err
	}
	tokens, err := h.Tokens(ctx, p)
	if err != nil {
		return err
	}
	return s.out.Print(tokens, tokenLines(tokens...))
}

func (s *app) revokeToken(ctx context.Context, h *hub.Hub, args []string) error {
	p, err := h.Project(ctx, args[0])
	if err != nil {
		return err
	}
	t, err := h.RevokeToken(ctx, p, args[1])
	if err != nil {
		return err
	}
	if err := s.syncJournal(ctx, h, p, hub.Note{Token: t.ID}); err != nil {
		return fmt.Errorf("the token is revoked, but a restore might bring it back: %w", err)
	}
	return s.out.Print(t, tokenLines(t))
}

// syncJournal is [hub.Journal.Sync], for when no server may be running.
func (s *app) syncJournal(ctx context.Context, h *hub.Hub, p hub.Project, written ...hub.Note) error {
	journal, err := s.openJournal(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = journal.Close() }()
	return journal.Sync(ctx, h, p, written...)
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
