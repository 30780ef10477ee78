// Package distilling has a model read a trail and propose entries.
package distilling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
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

// DistillOptions say what to distill, and with which model.
type DistillOptions struct {
	// With is an installed agent to ask, and Endpoint the URL of an HTTP API. One
	// of them is needed. An endpoint's key is BATON_API_KEY in the environment or,
	// for the vendor's own host only, ANTHROPIC_API_KEY or OPENAI_API_KEY.
	With, Endpoint string
	// Model is the model's name, which an endpoint needs.
	Model string
	// API is the endpoint's: anthropic or openai. By default the URL tells.
	API string
	// From, Session or Transcript chooses the session, as in [handoff.PassOptions].
	From, Session, Transcript string

	// Again sends also what an earlier call has sent.
	Again bool
	// DryRun sends and stores nothing, and returns the prompts.
	DryRun bool
	// ChunkBytes is how much of the trail goes in one request, 24,000 by default.
	ChunkBytes int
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
	// Prompts is set by a dry run: the instructions, and then each chunk.
	Prompts []string `json:"prompts,omitempty"`
}

// Dropped is an entry that a model returned, and why it was not recorded.
type Dropped struct {
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// A distiller is a distillation being made.
type distiller struct {
	DistillOptions
	Distillation
	ledger *txn.Ledger
	model  model.Model
	source trail.Session
	task   ledger.Record

	times    map[ledger.Source]time.Time // of the steps
	proposed []ledger.Hash
}

// Distill sends the redacted trail of a session, and of those that led up to it,
// to a model, and records the decisions, dead ends, findings, constraints and
// retractions whose quotes are really there. They are proposals whoever calls,
// and private until a person approves them.
//
// Each chunk's proposals are stored as they come. After an error the result
// holds those, and another call goes on from there.
func Distill(ctx context.Context, l *txn.Ledger, opts DistillOptions) (Distillation, error) {
	d, err := newDistiller(l, opts)
	if err == nil {
		err = d.findSession(ctx)
	}
	if err != nil {
		return Distillation{}, err
	}
	err = d.run(ctx)
	return d.Distillation, err
}

// DistillSaved is [Distill] with an agent's model, for a session that has been chosen and saved.
func DistillSaved(ctx context.Context, l *txn.Ledger, with string, saved trail.Session, task ledger.Record) error {
	d, err := newDistiller(l, DistillOptions{With: with})
	if err != nil {
		return err
	}
	d.source, d.task = saved, task
	return d.run(ctx)
}

func newDistiller(l *txn.Ledger, opts DistillOptions) (*distiller, error) {
	opts.ChunkBytes, opts.Timeout = cmp.Or(opts.ChunkBytes, 24_000), cmp.Or(opts.Timeout, 5*time.Minute)
	if opts.ChunkBytes < distill.MinChunk || opts.Timeout < 0 || opts.Timeout > 10*time.Minute {
		return nil, ledger.Invalidf("a chunk is at least %d bytes, and a time limit is positive and at most 10m", distill.MinChunk)
	}
	m, err := chooseModel(l, opts)
	if err != nil {
		return nil, err
	}
	return &distiller{DistillOptions: opts, Distillation: Distillation{To: m.Name()}, ledger: l, model: m}, nil
}

// chooseModel returns the model that the caller named. There is no default, and no
// file names one, so nothing is sent where the user did not say.
func chooseModel(l *txn.Ledger, opts DistillOptions) (model.Model, error) {
	askable := agent.Client.Askable
	client, _ := agent.Named(opts.With)
	switch {
	case (opts.With == "") == (opts.Endpoint == ""):
		return nil, ledger.Invalidf("say which one model to ask: --with AGENT (%s), or --endpoint URL --model NAME", agent.Names(askable))
	case opts.Endpoint != "":
		m, err := model.Endpoint(opts.Endpoint, opts.API, opts.Model, model.Key(opts.Endpoint, l.Env.Get))
		if err != nil {
			return nil, ledger.Invalidf("%v", err)
		}
		return m, nil
	case opts.API != "":
		return nil, ledger.Invalidf("only an endpoint has an API; drop --api")
	case !askable(client):
		return nil, ledger.Invalidf("baton cannot ask %q without tools; name one of: %s", opts.With, agent.Names(askable))
	}
	cache := userdirs.CacheHome(l.Env.Get)
	if !filepath.IsAbs(cache) || l.Tree.Owns(cache) {
		return nil, fmt.Errorf("an agent must be asked from outside the project, and the cache folder %s is not; set XDG_CACHE_HOME to one that is", cache)
	}
	return model.Agent(client, l.Env, opts.Model, filepath.Join(cache, "baton"))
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
	d.Chunks, d.Remaining = len(chunks), len(chunks)
	verb := "sending"
	if d.DryRun {
		verb, d.Prompts = "would send", []string{distill.System}
	}
	l.Notify("%s to %s, in %s: %s (%d bytes, redacted) up to the end of the %s session %s, and the gist of the shared entries",
		verb, d.To, text.Count(d.Chunks, "chunk"), text.Count(d.Steps, "step"), d.Bytes, d.source.Client, d.source.ID)
	err = d.sendAll(ctx, chunks)
	if d.DryRun {
		return err
	}
	if d.Remaining < d.Chunks || len(d.proposed)+len(d.Dropped) > 0 {
		l.Notify("%s recorded, %d dropped", text.Count(len(d.proposed), "proposal"), len(d.Dropped))
	}
	return cmp.Or(err, l.Read(context.WithoutCancel(ctx), func(tx *txn.Tx) (err error) {
		d.Proposals, err = view.Lookup(tx, d.proposed...)
		return err
	}))
}

// sent is how long each piece of a session was when a model answered for it. One
// that has changed since, like a command that got its result, is sent again.
type sent map[string]int

// sentKey files a session's pieces below its key, so that they are pruned with it.
func sentKey(p distill.Piece) (session, piece string) {
	return p.Step.Session.Key() + "/(distilled)", strconv.Itoa(p.Step.Seq) + "." + strconv.Itoa(p.Part)
}

func loadSent(tx *txn.Tx, session string) (sent, error) {
	done := sent{}
	err := tx.Store.Watch(session, &done)
	return done, err
}

// unsent returns and counts what there is to send.
func (d *distiller) unsent(tx *txn.Tx) ([]distill.Piece, error) {
	s, err := tx.LoadSession(d.source.Key()) // a proposal must point at a step that is stored
	if err == nil && d.DryRun {
		if s, err = tx.CatchUp(d.source); err == nil {
			d.task, err = tx.SessionTask(s.Session, func() []string { return txn.MarkersOf(s.Steps) })
		}
	}
	if err != nil {
		return nil, err
	}
	origin, err := tx.OriginOf(ledger.Entry{Scope: ledger.TaskScope(d.task.ID), Session: s.Key(), Through: s.Length()})
	if err != nil {
		return nil, err
	}
	steps, err := trail.Lineage(txn.Archive{Tx: tx}, origin)
	if err == nil {
		steps, err = tx.Censor(steps, nil)
	}
	if err != nil {
		return nil, err
	}
	var pieces []distill.Piece
	done, counted := map[string]sent{}, ledger.Source{}
	d.times = map[ledger.Source]time.Time{}
	for _, p := range distill.Pieces(steps) {
		session, piece := sentKey(p)
		if done[session] == nil {
			if done[session], err = loadSent(tx, session); err != nil {
				return nil, err
			}
		}
		source := distill.Proposal{From: p}.Source()
		if d.times[source] = p.Step.At; !d.Again && done[session][piece] == len(p.Text) {
			continue
		}
		if pieces, d.Bytes = append(pieces, p), d.Bytes+len(p.Text); source != counted {
			counted, d.Steps = source, d.Steps+1
		}
	}
	return pieces, nil
}

// sendAll goes past a chunk whose answers cannot be read, unless that keeps happening.
func (d *distiller) sendAll(ctx context.Context, chunks []distill.Chunk) (err error) {
	inARow := 0
	for i := 0; i < len(chunks) && inARow < 3; i++ {
		if progress := d.ledger.Opts.Progress; progress != nil {
			progress(int64(i), int64(len(chunks)))
		}
		switch fault := d.send(ctx, chunks[i]); {
		case fault == nil:
			inARow = 0
		case errors.Is(fault, model.ErrMalformed):
			err, inARow = fault, inARow+1
		default:
			err, inARow = fault, 3
		}
	}
	if err != nil {
		return fmt.Errorf("%w; baton distill sends what is left (%d of %s) when it is run again", err, d.Remaining, text.Count(d.Chunks, "chunk"))
	}
	return nil
}

// send asks about one chunk, and once more if the answer is not whole.
func (d *distiller) send(ctx context.Context, c distill.Chunk) (fault error) {
	for _, reminder := range []string{"", distill.Reminder} {
		var listed []ledger.Record
		err := d.ledger.Read(ctx, func(tx *txn.Tx) (err error) {
			listed, err = d.listed(tx)
			return err
		})
		if err != nil {
			return err
		}
		prompt := c.Prompt(listed, d.ChunkBytes/3) + reminder
		if d.DryRun {
			d.Prompts = append(d.Prompts, prompt)
			return nil
		}
		var reply string
		if reply, fault = d.ask(ctx, prompt); errors.Is(fault, model.ErrMalformed) {
			continue
		} else if fault != nil {
			return fault
		}
		items, whole := distill.Parse(reply)
		if err := d.keep(ctx, answer{chunk: c, listed: listed, items: items, whole: whole}); err != nil || whole {
			return err
		}
		fault = fmt.Errorf("%s: %w as a list of entries", d.To, model.ErrMalformed)
	}
	return fault
}

func (d *distiller) ask(ctx context.Context, prompt string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	reply, err := d.model.Ask(ctx, distill.System, prompt)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it timed out after %v: %w", d.Timeout, err)
	}
	return reply, err
}

// listed returns the entries that the model may be told of, the newest first.
func (d *distiller) listed(tx *txn.Tx) ([]ledger.Record, error) {
	private, err := tx.PrivateTexts(nil)
	if err != nil {
		return nil, err
	}
	q := d.related()
	q.Live, q.Limit = true, 500
	records, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	var listed []ledger.Record
	for _, r := range records {
		step, err := view.QuotedStep(tx, r)
		if err != nil {
			return nil, err
		}
		if (!r.Private || r.Distilled) && step.Kind != trail.Erased { // its text may be that step's words
			r.Entry.Text = trail.Step{Text: r.Entry.Text}.Without(private).Text
			listed = append(listed, r)
		}
	}
	return listed, nil
}
