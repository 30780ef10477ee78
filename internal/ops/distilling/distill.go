// Package distilling has a model read a trail and propose entries.
package distilling

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/core/distill"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Options say what to distill, and with which model.
type Options struct {
	// With is an installed agent to ask, and Endpoint the URL of an HTTP API. One
	// of them is needed. An endpoint's key is BATON_API_KEY in the environment or,
	// for the vendor's own host only, ANTHROPIC_API_KEY or OPENAI_API_KEY.
	With, Endpoint string
	// Model is the model's name, which an endpoint needs.
	Model string
	// API is the protocol of the endpoint: anthropic or openai. By default it is told from the URL.
	API string
	// From, Session or Transcript chooses the session, as in [source.Choice].
	From, Session, Transcript string

	// Again sends also what an earlier call has sent.
	Again bool
	// DryRun sends and stores nothing, and returns the prompts.
	DryRun bool
	// ChunkBytes is how much of the trail goes in one request, 24,000 by default.
	ChunkBytes int
	// MaxTokens limits each reply. By default an Anthropic API is told 8,192, and others use their own limit.
	MaxTokens int
	// Timeout bounds each request with its retries: 5 minutes by default, and 10 at most.
	Timeout time.Duration
}

// A Distillation is what was to be sent to a model, and what came of it.
type Distillation struct {
	To     string `json:"to"`     // who gets it, in words
	Steps  int    `json:"steps"`  // of the trail
	Bytes  int    `json:"bytes"`  // of their text
	Chunks int    `json:"chunks"` // the requests that they make
	// Remaining counts the chunks that have had no whole answer. The next call sends them.
	Remaining int          `json:"remaining"`
	Proposals []view.Entry `json:"proposals"` // the new entries
	Dropped   []Dropped    `json:"dropped"`   // the others that the model returned
	// CutOff counts the replies that ran into the model's limit on tokens.
	CutOff int `json:"cut_off"`
	// Prompts is set by a dry run: the instructions, and then each chunk.
	Prompts []string `json:"prompts,omitempty"`
}

// Dropped is an entry that a model returned, and why it was not recorded.
type Dropped struct {
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// A distiller holds the state of one distillation.
type distiller struct {
	Options
	Distillation
	ledger *txn.Ledger
	model  model.Model
	source trail.Session
	task   ledger.Record

	times    map[ledger.Source]time.Time // when each step of the trail happened
	proposed []ledger.Hash               // the entries recorded so far
}

// Distill sends the redacted trail of a session, and of those that led up to it,
// to a model, and records the decisions, dead ends, findings, constraints and
// retractions whose quotes are really there. They are proposals whoever calls,
// and private until a person approves them.
//
// Each chunk's proposals are stored as they come. After an error the result
// holds those, and another call goes on from there.
func Distill(ctx context.Context, l *txn.Ledger, opts Options) (Distillation, error) {
	d, err := newDistiller(ctx, l, opts)
	if err != nil {
		return Distillation{}, err
	}
	if err := d.findSession(ctx); err != nil {
		return Distillation{}, err
	}
	err = d.run(ctx)
	return d.Distillation, err
}

// Saved is [Distill] for a session whose trail is saved already, and whose task is known.
// It asks the model of the agent that with names.
func Saved(ctx context.Context, l *txn.Ledger, with string, session trail.Session, task ledger.Record) error {
	d, err := newDistiller(ctx, l, Options{With: with})
	if err != nil {
		return err
	}
	d.source = session
	d.task = task
	return d.run(ctx)
}

const (
	defaultChunkBytes = 24_000
	defaultTimeout    = 5 * time.Minute
	maxTimeout        = 10 * time.Minute
)

func newDistiller(ctx context.Context, l *txn.Ledger, opts Options) (*distiller, error) {
	opts.ChunkBytes = cmp.Or(opts.ChunkBytes, defaultChunkBytes)
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	if opts.ChunkBytes < distill.MinChunk || opts.Timeout < 0 || opts.Timeout > maxTimeout {
		return nil, ledger.Invalidf("a chunk is at least %d bytes, and a time limit is positive and at most 10m",
			distill.MinChunk)
	}
	if opts.MaxTokens < 0 {
		return nil, ledger.Invalidf("--max-tokens must be positive, not %d", opts.MaxTokens)
	}
	m, err := chooseModel(ctx, l, opts)
	if err != nil {
		return nil, err
	}
	if opts.MaxTokens > 0 && !m.TakesLimit() {
		return nil, ledger.Invalidf("cannot set a token limit for %s; "+
			"drop --max-tokens, and lower --chunk-bytes for shorter replies", m.Name())
	}
	return &distiller{Options: opts, Distillation: Distillation{To: m.Name()}, ledger: l, model: m}, nil
}

// chooseModel returns the model that the caller named. There is no default, and no
// file names one, so nothing is sent where the user did not say.
func chooseModel(ctx context.Context, l *txn.Ledger, opts Options) (model.Model, error) {
	askable := agent.Client.Askable
	client, _ := agent.Named(opts.With)
	choice := model.Choice{Name: opts.Model, MaxTokens: opts.MaxTokens}
	switch {
	case (opts.With == "") == (opts.Endpoint == ""):
		return nil, ledger.Invalidf("say which one model to ask: --with AGENT (%s), or --endpoint URL --model NAME",
			agent.Names(askable))
	case opts.Endpoint != "":
		m, err := model.Endpoint(opts.Endpoint, opts.API, choice, model.Key(opts.Endpoint, l.Env.Get))
		if err != nil {
			return nil, ledger.Invalidf("%v", err)
		}
		return m, nil
	case opts.API != "":
		return nil, ledger.Invalidf("only an endpoint has an API; drop --api")
	case !askable(client):
		return nil, ledger.Invalidf("baton cannot ask %q without tools; name one of: %s",
			opts.With, agent.Names(askable))
	}
	cache := userdirs.CacheHome(l.Env.Get)
	if !filepath.IsAbs(cache) || l.Tree.Owns(cache) {
		return nil, fmt.Errorf("an agent must be asked from outside the project, and the cache folder %s is not; "+
			"set XDG_CACHE_HOME to one that is", cache)
	}
	return model.Agent(ctx, client, l.Env, choice, filepath.Join(cache, "baton"))
}

// findSession chooses as a handoff would, and saves the trail unless this is a dry run.
func (d *distiller) findSession(ctx context.Context) (err error) {
	l := d.ledger
	choice := source.Choice{From: d.From, Session: d.Session, Transcript: d.Transcript}
	if err := choice.Validate(); err != nil {
		return err
	}
	d.source, err = source.Choose(ctx, l, choice)
	if err != nil {
		return err
	}
	if choice.IsOpen() {
		d.source, err = source.UnlessImported(ctx, l, d.source)
		if err != nil {
			return err
		}
	}
	d.source, err = source.OrStored(ctx, l, d.source)
	switch {
	case err != nil:
		return err
	case d.source.ID == "":
		return ledger.NotFoundf("there is no agent session here to distill; name one with --transcript FILE")
	case d.DryRun:
		return nil
	}
	d.task, err = source.Save(ctx, l, d.source)
	return err
}

// run sends what is new in the trail, and fills in the result.
func (d *distiller) run(ctx context.Context) error {
	l := d.ledger
	var pieces []distill.Piece
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		pieces, err = d.unsent(tx)
		return err
	})
	if err != nil {
		return err
	}
	if len(pieces) == 0 {
		l.Notify("the %s session %s has nothing new to distill, so nothing is sent", d.source.Client, d.source.ID)
		return nil
	}
	chunks := distill.Chunks(pieces, d.ChunkBytes)
	d.Chunks = len(chunks)
	d.Remaining = len(chunks)
	if d.DryRun {
		d.Prompts = []string{distill.System}
		d.announce("would send")
		return d.sendAll(ctx, chunks)
	}

	d.announce("sending")
	sendErr := d.sendAll(ctx, chunks)
	if d.Remaining < d.Chunks || len(d.proposed)+len(d.Dropped) > 0 {
		l.Notify("%s recorded, %d dropped", text.Count(len(d.proposed), "proposal"), len(d.Dropped))
	}
	// What was recorded is returned even after a failure or an interrupt.
	readErr := l.Read(context.WithoutCancel(ctx), func(tx *txn.Tx) (err error) {
		d.Proposals, err = view.Lookup(tx, d.proposed...)
		return err
	})
	if sendErr != nil {
		return sendErr
	}
	return readErr
}

// announce tells the user what leaves the machine, and where it goes.
func (d *distiller) announce(verb string) {
	d.ledger.Notify("%s to %s, in %s: %s (%d bytes, redacted) up to the end of the %s session %s, "+
		"and the gist of the shared entries",
		verb, d.To, text.Count(d.Chunks, "chunk"), text.Count(d.Steps, "step"), d.Bytes, d.source.Client, d.source.ID)
}
