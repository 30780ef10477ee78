// Package hook answers the hooks of agents' clients: a thin front end over package
// ops. Whatever happens, it answers in time and lets the agent go on.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/baton/baton/internal/client/claude"
	"github.com/baton/baton/internal/client/hookcall"
	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/local/dotenv"
	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// The deadlines are well within the 10 s that baton init gives a hook. One that
// holds up a tool gets less.
const (
	deadline     = 4 * time.Second
	toolDeadline = 2 * time.Second
	// windDown is how long a hook that is out of time waits for its git processes to be killed.
	windDown = 250 * time.Millisecond
)

// A call is one run of a hook.
type call struct {
	client, event string // as the command line gives them
	stdin         io.Reader
	stderr        io.Writer
	log           atomic.Value                  // a hooklog.Log, once the ledger is known
	secrets       atomic.Pointer[dotenv.Source] // likewise
}

// Main answers the hook whose client and event are args, on the standard streams.
// It reports faults only to the log and to standard error, and so has no status.
func Main(args []string) {
	if os.Getenv(model.AskingVar) != "" {
		return // the session is a question of baton's own
	}
	args = append(args, "", "")
	c := &call{client: args[0], event: args[1], stdin: os.Stdin, stderr: os.Stderr}
	if c.client == selfClient && (c.event == syncEvent || c.event == historyEvent) {
		c.inBackground()
		return
	}
	limit := deadline
	if hookcall.Kind(c.event) == hooks.OnBeforeTool {
		limit = toolDeadline
	}
	c.run(os.Stdout, limit)
}

// run prints the answer, or gives up on it after limit.
func (c *call) run(stdout io.Writer, limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()

	answered := make(chan []byte, 1)
	go func() { answered <- c.answerSafely(ctx) }()
	var answer []byte
	select {
	case answer = <-answered:
	case <-ctx.Done():
		select {
		case answer = <-answered:
		case <-time.After(windDown):
		}
	}
	if answer == nil {
		answer = hookcall.EmptyAnswer(c.client)
	}
	_, _ = stdout.Write(answer) // if the client is gone, so is the need
	if ctx.Err() != nil {
		c.fault(fmt.Errorf("it gave up after %v, waiting for its input, the ledger or git", limit))
	}
}

// answerSafely logs an error or a panic, and returns what answer there is in spite of it.
func (c *call) answerSafely(ctx context.Context) []byte {
	defer func() {
		if crash := recover(); crash != nil {
			c.fault(fmt.Errorf("it crashed, which is a bug in baton: %v", crash))
		}
	}()
	answer, err := c.answer(ctx)
	if err != nil && ctx.Err() == nil {
		c.fault(err)
	}
	return answer
}

// answer opens the ledger even for input that it cannot use, so that the fault goes
// to that ledger's log. It may return an answer with an error.
func (c *call) answer(ctx context.Context) ([]byte, error) {
	in, readErr := hookcall.ReadInput(c.stdin)
	asked := hookcall.New(c.client, c.event, in, os.Getenv)
	if readErr == nil && asked.IsIdle() {
		return nil, nil // before any file is opened, since the agent waits for this after each request
	}
	opts := optionsOf(asked)
	opts.Notify = func(note string) { c.fault(errors.New(note)) }
	l, err := ops.Open(ctx, opts)
	if err != nil {
		return nil, errors.Join(readErr, err)
	}
	c.log.Store(hooklog.Log(l.StoreDir))
	c.secrets.Store(l.Secrets)
	switch {
	case asked.Client == "":
		return nil, fmt.Errorf("unknown client %q; run baton init again", c.client)
	case asked.Kind == "":
		return nil, fmt.Errorf("baton has nothing to do at the event %q; run baton init again", c.event)
	case readErr != nil:
		return nil, readErr
	}
	if err := hooks.MayRun(l); err != nil {
		// The plugin's hooks run in every folder, and a client may show the user all that one prints.
		c.record(err)
		return nil, nil
	}
	if strings.Contains(asked.Command+strings.Join(asked.Files, " "), ".env") {
		l.Secrets.Refresh() // the tool may have written or shown a file that is not listed yet
	}
	reply, err := hooks.Handle(ctx, l, eventOf(asked))
	if reply.Sync {
		err = errors.Join(err, startInBackground(syncEvent, asked.Dir))
	}
	if reply.ReadHistory {
		err = errors.Join(err, startInBackground(historyEvent, asked.Dir))
	}
	if log, inLedger := c.logOf(); inLedger {
		log.Fired(hooklog.Event{Time: time.Now(), Client: asked.Client, Event: asked.Kind})
	}
	if reply.Context != "" {
		reply.Context = l.Secrets.Known().Mask(reply.Context)
	}
	if reply.Hold != "" {
		reply.Hold = l.Secrets.Known().Mask(reply.Hold)
	}
	if reply.Line != "" && asked.LineOnStderr() {
		fmt.Fprintln(c.stderr, reply.Line)
	}
	words := spec.HookReply{Context: reply.Context, Hold: reply.Hold, Continue: reply.Continue, Line: reply.Line}
	return asked.Answer(words), err
}

func optionsOf(c hookcall.Call) txn.Options {
	return txn.Options{Dir: c.Dir, Client: c.Client, Session: c.Session}
}

func eventOf(c hookcall.Call) hooks.Event {
	return hooks.Event{
		Kind:         c.Kind,
		Transcript:   c.Transcript,
		Subagent:     c.Subagent,
		Prompt:       c.Prompt,
		Command:      c.Command,
		CommandDir:   c.CommandDir,
		Files:        c.Files,
		Output:       c.Output,
		Failed:       c.Failed,
		Limit:        c.Limit,
		Mute:         c.Mute,
		Forced:       c.Final,
		Ended:        c.Ended,
		Cleared:      c.Cleared,
		ApprovesPlan: c.ApprovesPlan,
		Usage:        usageOf(c),
	}
}

func usageOf(c hookcall.Call) view.Usage {
	return view.Usage{Window: c.Usage.Window, Plan: c.Usage.Plan, Resets: c.Usage.Resets}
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
	fmt.Fprintln(c.stderr, "baton: "+render.Message(c.record(err)))
}

// record puts an error in the log, and returns its text without secrets.
func (c *call) record(err error) string {
	said := c.secrets.Load().Known().Mask(err.Error())
	e := hooklog.Event{Time: time.Now(), Client: c.client, Event: c.event, Text: said}
	log, inLedger := c.logOf()
	if inLedger {
		e.Text = erasing.Mask(string(log), e.Text)
	}
	if err := log.Fault(e); err != nil && inLedger {
		_ = hooklog.User(os.Getenv).Fault(e)
	}
	return e.Text
}

// Usage reads what Claude Code gives the command of its status line, and returns
// the options and the event by which the ledger learns of it.
func Usage(r io.Reader) (txn.Options, hooks.Event, error) {
	in, err := hookcall.ReadInput(r)
	c := hookcall.New(claude.Client.Name, "", in, os.Getenv)
	opts := optionsOf(c)
	opts.Client = claude.Client.Name // no other client runs its status line
	return opts, hooks.Event{Kind: hooks.OnUsage, Usage: usageOf(c)}, err
}
