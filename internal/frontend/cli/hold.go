package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
)

// effectHold is [effects.OnceFunc] for a function in the parent process.
func (a *app) effectHold() *cobra.Command {
	var (
		in              effects.Intent
		probes, tethers bool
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
		Args:    argCount(1, 1),
	}
	cmd.Flags().StringVar(&in.Text, "text", "", "a `TEXT` that says what it is")
	cmd.Flags().BoolVar(&probes, "ask-probe", false, "ask whether an earlier attempt happened")
	cmd.Flags().BoolVar(&tethers, "ask-open", false, "ask the program to keep a file open while its function runs")
	a.intentFlags(cmd, &in)

	cmd.RunE = a.withLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if console.IsTerminal(os.Stdin) {
			return usagef("effect hold talks to a program through pipes; use baton once or baton effect begin")
		}
		// A signal to the whole group must not free the lock while the parent finishes its work.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		in.Key = args[0]
		p := peer{in: bufio.NewReader(os.Stdin), cancel: cancel}
		if tethers {
			p.ledger = l
		}
		probe := p.probe
		if !probes {
			probe = nil
		}
		attempt, err := effects.OnceFunc(ctx, l, in, p.act, probe)
		switch {
		case err == nil:
			return writeHoldLine(holdLine{Attempt: &attempt})
		case errors.Is(err, ops.ErrRunning):
			return errors.Join(err, writeHoldLine(holdLine{State: "running"}))
		case errors.Is(err, ops.ErrInDoubt):
			return errors.Join(err, writeHoldLine(holdLine{State: "in-doubt"}))
		}
		return err
	})
	return cmd
}

type (
	holdLine struct {
		Ask     string           `json:"ask,omitempty"`     // probe, open or act
		Key     string           `json:"key,omitempty"`     // with Ask
		File    string           `json:"file,omitempty"`    // to open
		State   string           `json:"state,omitempty"`   // in the last line of a refusal: running or in-doubt
		Attempt *effects.Attempt `json:"attempt,omitempty"` // in the last line, if the effect is done
	}
	holdAnswer struct {
		Result   *string `json:"result"`
		Happened *bool   `json:"happened"`
		Error    *string `json:"error"`
	}
)

func writeHoldLine(line holdLine) error {
	data, err := json.Marshal(line)
	if err != nil {
		return err
	}
	_, err = fmt.Println(console.EscapeControls(string(data)))
	return err
}

// A peer is the program at the other end of the pipes.
type peer struct {
	in *bufio.Reader
	// ledger is set if the peer can keep a file of it open.
	ledger *txn.Ledger
	// cancel ends the call's context, so that a missing answer leaves the effect in doubt
	// and is not recorded as a failure.
	cancel context.CancelFunc
}

// ask returns an answer for which complete holds, or the error that the peer answered with.
func (p peer) ask(question holdLine, complete func(holdAnswer) bool) (holdAnswer, error) {
	answer, err := p.exchange(question)
	switch {
	case err != nil:
		return answer, p.giveUp(question.Ask, err)
	case answer.Error != nil:
		return answer, errors.New(*answer.Error)
	case !complete(answer):
		return answer, p.giveUp(question.Ask, errors.New("a member is missing"))
	}
	return answer, nil
}

// exchange writes a question and reads its answer, which need not end in a newline.
func (p peer) exchange(question holdLine) (holdAnswer, error) {
	var answer holdAnswer
	if err := writeHoldLine(question); err != nil {
		return answer, err
	}
	line, err := p.in.ReadBytes('\n')
	if len(line) == 0 {
		return answer, err
	}
	err = jsonl.DecodeStrict(line, &answer)
	return answer, err
}

// giveUp leaves the effect in doubt, and returns the error that says so.
func (p peer) giveUp(question string, cause error) error {
	p.cancel()
	return fmt.Errorf("no valid answer came to %q, so the effect is in doubt; see baton effect hold --help: %w",
		question, cause)
}

// tether has the peer share the key's lock, if it can.
func (p peer) tether(key string) error {
	if p.ledger == nil {
		return nil
	}
	file := effects.Tether(p.ledger, key)
	if file == "" {
		return nil
	}
	_, err := p.ask(holdLine{Ask: "open", Key: key, File: file}, func(holdAnswer) bool { return true })
	return err
}

func (p peer) act(_ context.Context, key string) (string, error) {
	if err := p.tether(key); err != nil {
		return "", err
	}
	answer, err := p.ask(holdLine{Ask: "act", Key: key}, func(a holdAnswer) bool { return a.Result != nil })
	if err != nil {
		return "", err
	}
	return *answer.Result, nil
}

func (p peer) probe(_ context.Context, key string) (result string, happened bool, err error) {
	answer, err := p.ask(holdLine{Ask: "probe", Key: key}, func(a holdAnswer) bool { return a.Happened != nil })
	if err != nil {
		return "", false, err
	}
	if answer.Result != nil {
		result = *answer.Result
	}
	return result, *answer.Happened, nil
}
