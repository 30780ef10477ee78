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
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
)

// effectHold is [effects.OnceFunc] for a function in the parent process.
func (a *app) effectHold() *cobra.Command {
	var (
		in     effects.Intent
		probes bool
	)
	cmd := a.command("hold KEY", `Be "baton once" for a function in another program`, 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if isTerminal(os.Stdin) {
			return usagef("effect hold talks to a program through pipes; use baton once or baton effect begin")
		}
		// A signal to the whole group must not free the lock while the parent finishes its work.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		p := peer{bufio.NewReader(os.Stdin), cancel}
		probe := p.probe
		if in.Key = args[0]; !probes {
			probe = nil
		}
		attempt, err := effects.OnceFunc(ctx, l, in, p.act, probe)
		switch {
		case err == nil:
			return tell(holdLine{Attempt: &attempt})
		case errors.Is(err, ops.ErrRunning):
			return errors.Join(err, tell(holdLine{State: "running"}))
		case errors.Is(err, ops.ErrInDoubt):
			return errors.Join(err, tell(holdLine{State: "in-doubt"}))
		}
		return err
	})
	cmd.Long = cmd.Short + `.

It holds the key's lock, asks in lines of JSON on standard output, and reads a line
of JSON from standard input for each question.

  {"ask":"probe","key":KEY}   {"happened":true,"result":TEXT}, {"happened":false} or {"error":TEXT}
  {"ask":"act","key":KEY}     {"result":TEXT} or {"error":TEXT}

If the effect is done, the last line is {"attempt":{…}} and the status 0. A refusal
exits 4, after {"state":"running"} or {"state":"in-doubt"} if that is the cause. With no
valid answer to "act", the effect is in doubt. It ignores SIGINT, SIGTERM and SIGHUP;
close its input to end it.`
	cmd.Flags().StringVar(&in.Text, "text", "", "a `TEXT` that says what it is")
	cmd.Flags().BoolVar(&probes, "ask-probe", false, "ask whether an earlier attempt happened")
	a.intentFlags(cmd, &in)
	cmd.Example = "  baton effect hold refund-8841   # with pipes for its standard input and output"
	return cmd
}

type (
	holdLine struct {
		Ask     string           `json:"ask,omitempty"`     // probe or act
		Key     string           `json:"key,omitempty"`     // with Ask
		State   string           `json:"state,omitempty"`   // in the last line of a refusal: running or in-doubt
		Attempt *effects.Attempt `json:"attempt,omitempty"` // in the last line, if the effect is done
	}
	holdAnswer struct {
		Result   *string `json:"result"`
		Happened *bool   `json:"happened"`
		Error    *string `json:"error"`
	}
)

func tell(line holdLine) error {
	data, err := json.Marshal(line)
	if err == nil {
		_, err = fmt.Println(escapeControls(string(data)))
	}
	return err
}

// A peer is the program at the other end of the pipes.
type peer struct {
	in *bufio.Reader
	// lost ends the call's context, so that silence is not recorded as a failure.
	lost context.CancelFunc
}

// ask returns the parent's error as an error, or else an answer that is complete.
func (p peer) ask(question, key string, complete func(holdAnswer) bool) (answer holdAnswer, err error) {
	var line []byte
	if err = tell(holdLine{Ask: question, Key: key}); err == nil {
		line, err = p.in.ReadBytes('\n')
	}
	if len(line) > 0 {
		err = jsonl.DecodeStrict(line, &answer)
	}
	switch {
	case err != nil:
	case answer.Error != nil:
		return answer, errors.New(*answer.Error)
	case complete(answer):
		return answer, nil
	default:
		err = errors.New("a member is missing")
	}
	p.lost()
	return answer, fmt.Errorf("no valid answer came to %q, so the effect is in doubt; see baton effect hold --help: %w", question, err)
}

func (p peer) act(_ context.Context, key string) (string, error) {
	answer, err := p.ask("act", key, func(a holdAnswer) bool { return a.Result != nil })
	if err != nil {
		return "", err
	}
	return *answer.Result, nil
}

func (p peer) probe(_ context.Context, key string) (result string, happened bool, err error) {
	answer, err := p.ask("probe", key, func(a holdAnswer) bool { return a.Happened != nil })
	if err != nil {
		return "", false, err
	}
	if answer.Result != nil {
		result = *answer.Result
	}
	return result, *answer.Happened, nil
}
