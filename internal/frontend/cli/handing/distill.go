package handing

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/distilling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Distill returns baton distill.
func (a Commands) Distill() *cobra.Command {
	var opts distilling.Options
	cmd := &cobra.Command{
		Use:   "distill",
		Short: "Have a model extract decisions and dead ends from a session",
		Long: `Send the redacted trail of the latest session here to a model that you name, and
record the decisions, dead ends, findings, constraints and retractions it finds.

Each entry must quote the trail, and is dropped if the quote is not there. A constraint
must quote your own words. The other entries are proposals, and stay private until you
approve them. A later run sends only what is new.

The key for --endpoint is read from BATON_API_KEY. ANTHROPIC_API_KEY and OPENAI_API_KEY
are sent only to their own vendor's host.`,
		Example: `  baton distill --with claude --dry-run
  baton distill --with codex
  baton distill --endpoint http://localhost:11434/v1 --model qwen3`,
		Args: command.ArgCount(0, 0),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&opts.With, "with", "", agenthelp.WithFlag())
	f.StringVar(&opts.Endpoint, "endpoint", "", "ask the Anthropic- or OpenAI-compatible API at `URL`")
	f.StringVar(&opts.Model, "model", "", "the model's `NAME`; an agent has its own default")
	f.StringVar(&opts.API, "api", "", "the endpoint's `API`, anthropic or openai, if its URL does not show which")
	f.StringVar(&opts.From, "from", "", "distill the latest session of this `AGENT`")
	f.StringVar(&opts.Session, "session", "", "distill the session whose id starts with `ID`")
	f.StringVar(&opts.Transcript, "transcript", "", "distill the session in this transcript, export or database `FILE`")
	f.BoolVar(&opts.DryRun, "dry-run", false, "print what would be sent, and send nothing")
	f.BoolVar(&opts.Again, "again", false, "also send what was sent before")
	f.IntVar(&opts.ChunkBytes, "chunk-bytes", 0, "send `N` bytes of trail in each request (default 24000)")
	f.IntVar(&opts.MaxTokens, "max-tokens", 0,
		"let a reply have `N` tokens (default: 8192 for an Anthropic API, else the model's own limit)")
	f.DurationVar(&opts.Timeout, "timeout", 0, "give up on a request after this `DURATION` (default 5m)")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		d, err := distilling.Distill(ctx, l, opts)
		if err != nil && d.Chunks == 0 {
			return err
		}
		for _, dropped := range d.Dropped {
			a.Out.Say("dropped the %s %q: %s", cmp.Or(dropped.Kind, "entry"), dropped.Text, dropped.Reason)
		}
		printErr := a.Out.Print(d, text.Plain(strings.Join(d.Prompts, "\n"))+render.List(d.Proposals))
		if slices.ContainsFunc(d.Proposals, func(e view.Entry) bool { return e.Status == "proposed" }) {
			a.Out.Say("proposals stay in this clone until a person approves them: baton review")
		}
		return cmp.Or(err, printErr)
	})
	return cmd
}
