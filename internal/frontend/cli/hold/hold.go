// Package hold speaks the protocol of baton effect hold, whose help describes it, with the program that
// started baton.
package hold

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
)

// Asks says which questions the program can answer, besides "act".
type Asks struct{ Probe, Open bool }

// Run carries out an effect at most once, by asking the program on standard input and output.
func Run(ctx context.Context, l *txn.Ledger, in effects.Intent, asks Asks) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := peer{in: bufio.NewReader(os.Stdin), cancel: cancel}
	if asks.Open {
		p.ledger = l
	}
	probe := p.probe
	if !asks.Probe {
		probe = nil
	}
	attempt, err := effects.OnceFunc(ctx, l, in, p.act, probe)
	switch {
	case err == nil:
		return writeLine(Line{Attempt: &attempt})
	case errors.Is(err, ops.ErrRunning):
		return errors.Join(err, writeLine(Line{State: "running"}))
	case errors.Is(err, ops.ErrInDoubt):
		return errors.Join(err, writeLine(Line{State: "in-doubt"}))
	}
	return err
}

type (
	// A Line is what baton writes.
	Line struct {
		Ask     string           `json:"ask,omitempty"`     // probe, open or act
		Key     string           `json:"key,omitempty"`     // with Ask
		File    string           `json:"file,omitempty"`    // to open
		State   string           `json:"state,omitempty"`   // in the last line of a refusal: running or in-doubt
		Attempt *effects.Attempt `json:"attempt,omitempty"` // in the last line, if the effect is done
	}
	// An Answer is what the program writes back.
	Answer struct {
		Result   *string `json:"result"`
		Happened *bool   `json:"happened"`
		Error    *string `json:"error"`
	}
)

func writeLine(line Line) error {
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
func (p peer) ask(question Line, complete func(Answer) bool) (Answer, error) {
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
func (p peer) exchange(question Line) (Answer, error) {
	var answer Answer
	if err := writeLine(question); err != nil {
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
	_, err := p.ask(Line{Ask: "open", Key: key, File: file}, func(Answer) bool { return true })
	return err
}

func (p peer) act(_ context.Context, key string) (string, error) {
	if err := p.tether(key); err != nil {
		return "", err
	}
	answer, err := p.ask(Line{Ask: "act", Key: key}, func(a Answer) bool { return a.Result != nil })
	if err != nil {
		return "", err
	}
	return *answer.Result, nil
}

func (p peer) probe(_ context.Context, key string) (result string, happened bool, err error) {
	answer, err := p.ask(Line{Ask: "probe", Key: key}, func(a Answer) bool { return a.Happened != nil })
	if err != nil {
		return "", false, err
	}
	if answer.Result != nil {
		result = *answer.Result
	}
	return result, *answer.Happened, nil
}
