package acting

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/cli/hold"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
)

// effectHold is [effects.OnceFunc] for a function in the parent process.
func (a Commands) effectHold() *cobra.Command {
	var (
		in   effects.Intent
		asks hold.Asks
	)
	cmd := &cobra.Command{
		Use:   "hold KEY",
		Short: "Let another program run one of its functions at most once",
		Long: `Let another program run one of its functions at most once.

This is "baton once" for code that is not a shell command. The program starts baton
with pipes. baton locks the key, writes each question to standard output as a line of
JSON, and reads a line of JSON from standard input as the answer:

  {"ask":"probe","key":KEY}   {"happened":true,"result":TEXT}, {"happened":false} or {"error":TEXT}
  {"ask":"act","key":KEY}     {"result":TEXT} or {"error":TEXT}

If the effect is done, the last line is {"attempt":{…}} and it exits 0. If it refuses,
it exits 4, and first writes {"state":"running"} or {"state":"in-doubt"} if that is why.
Without a valid answer to "act", the effect is in doubt. It ignores SIGINT, SIGTERM and
SIGHUP; close its input to end it.

With --ask-open it may first ask {"ask":"open","key":KEY,"file":FIFO}. Open that file
for reading, without blocking, and answer {}. Close it when the function has ended,
before you answer "act". The effect is running until then, even if baton is killed.`,
		Example: "  baton effect hold refund-8841   # with pipes for its standard input and output",
		Args:    command.ArgCount(1, 1),
	}
	cmd.Flags().StringVar(&in.Text, "text", "", "a `TEXT` that says what it is")
	cmd.Flags().BoolVar(&asks.Probe, "ask-probe", false, "ask whether an earlier attempt happened")
	cmd.Flags().BoolVar(&asks.Open, "ask-open", false, "ask the program to keep a file open while its function runs")
	a.intentFlags(cmd, &in)

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if console.IsTerminal(os.Stdin) {
			return command.Usagef("effect hold talks to a program through pipes; use baton once or baton effect begin")
		}
		// A signal to the whole group must not free the lock while the parent finishes its work.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		in.Key = args[0]
		return hold.Run(ctx, l, in, asks)
	})
	return cmd
}
