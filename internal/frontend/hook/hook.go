// Package hook answers the hooks of agents' clients: a thin front end over package
// ops. Whatever happens, it answers in time and lets the agent go on.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/txn"
)

// The deadlines are well within the 10 s that baton init gives a hook. One that
// holds up a tool gets less.
const (
	deadline     = 4 * time.Second
	toolDeadline = 2 * time.Second
)

// A call is one run of a hook.
type call struct {
	client, event string
	log           atomic.Value // a hooklog.Log, once the ledger is known
}

// Main answers the hook whose client and event are args, on the standard streams.
// It reports faults only to the log and to standard error, and so has no status.
func Main(args []string) {
	if os.Getenv(model.AskingVar) != "" {
		return // the session is a question of baton's own
	}
	args = append(args, "", "")
	c := &call{client: args[0], event: args[1]}
	if c.client == selfClient && c.event == syncEvent {
		c.sync()
		return
	}
	limit := deadline
	if eventOf(c.event) == hooks.OnBeforeTool {
		limit = toolDeadline
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()

	answered := make(chan []byte, 1)
	go func() {
		var answer []byte
		defer func() {
			if crash := recover(); crash != nil {
				c.fault(fmt.Errorf("it crashed, which is a bug in baton: %v", crash))
			}
			answered <- answer
		}()
		var err error
		if answer, err = c.answer(ctx); err != nil && ctx.Err() == nil {
			c.fault(err)
		}
	}()
	var answer []byte
	select {
	case answer = <-answered:
	case <-ctx.Done():
	}
	if answer == nil && c.client == "cursor" { // it may take silence for a refusal
		answer = []byte("{}\n")
	}
	_, _ = os.Stdout.Write(answer) // if the client is gone, so is the need
	if ctx.Err() != nil {
		c.fault(fmt.Errorf("it gave up after %v, waiting for its input, the ledger or git", limit))
	}
}

func (c *call) answer(ctx context.Context) ([]byte, error) {
	in, readErr := readInput(os.Stdin)
	d, known := dialectOf(c.client, in, os.Getenv)
	l, err := ops.Open(ctx, txn.Options{Dir: in.dir(), Client: d.client, Session: in.session(), Notify: func(note string) { c.fault(errors.New(note)) }})
	if err != nil {
		return nil, errors.Join(readErr, err)
	}
	c.log.Store(hooklog.Log(l.LedgerDir()))
	m := d.moment(eventOf(c.event), in)
	switch {
	case !known:
		return nil, fmt.Errorf("unknown client %q; run baton init again", c.client)
	case m.Kind == "":
		return nil, fmt.Errorf("baton has nothing to do at the event %q; run baton init again", c.event)
	case readErr != nil:
		return nil, readErr
	}
	advice, err := hooks.Handle(ctx, l, m)
	if advice.Sync {
		err = errors.Join(err, startSync(in.dir()))
	}
	if log, inLedger := c.logOf(); inLedger {
		log.Fired(hooklog.Event{Time: time.Now(), Client: d.client, Event: m.Kind})
	}
	return d.reply(c.event, advice), err
}

// logOf returns the ledger's log, or the user's while there is no ledger.
func (c *call) logOf() (_ hooklog.Log, inLedger bool) {
	if log, ok := c.log.Load().(hooklog.Log); ok {
		if info, err := os.Stat(string(log)); err == nil && info.IsDir() {
			return log, true
		}
	}
	return hooklog.User(os.Getenv), false
}

func (c *call) fault(err error) {
	e := hooklog.Event{Time: time.Now(), Client: c.client, Event: c.event, Text: err.Error()}
	if log, inLedger := c.logOf(); log.Fault(e) != nil && inLedger {
		_ = hooklog.User(os.Getenv).Fault(e)
	}
	fmt.Fprintln(os.Stderr, "baton: "+render.Message(e.Text))
}

// Usage reads what Claude Code gives the command of its status line, and returns
// the options and the moment by which the ledger learns of it.
func Usage(r io.Reader) (txn.Options, hooks.Event, error) {
	in, err := readInput(r)
	return txn.Options{Dir: in.dir(), Client: "claude", Session: in.session()}, hooks.Event{Kind: hooks.OnUsage, Usage: in.usage()}, err
}
