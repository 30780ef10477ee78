// Package hooks decides what baton does and says when an agent's client runs a hook.
package hooks

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// The events of a [Event].
const (
	OnStart      = spec.OnStart
	OnResume     = spec.OnResume
	OnCompacted  = spec.OnCompacted
	OnAttach     = spec.OnAttach
	OnPrompt     = spec.OnPrompt
	OnBeforeTool = spec.OnBeforeTool
	OnAfterTool  = spec.OnAfterTool
	OnCompacting = spec.OnCompacting
	OnStop       = spec.OnStop
	OnSubagent   = spec.OnSubagent
	OnUsage      = "usage" // only reports Usage
)

// A Kind is a point in an agent's session at which its client runs a hook. The
// client and the session are those of [txn.Options].
type Event struct {
	Kind       string
	Transcript string // its path, if the client gives one
	Subagent   string // the id of the one that it is about
	Prompt     string
	// Command and Files are what a tool runs or edits.
	Command string
	Files   []string
	// Mute says that the client shows the agent no context at this event.
	Mute bool
	// Forced says, at a stop, that a hook had forced the turn.
	Forced bool
	Usage  view.Usage // whatever the client says of it
}

// Reply is what a hook answers. Mostly it is empty.
type Reply struct {
	Context  string // for the agent
	Hold     string // why the tool should not run
	Continue string // at a stop: what the agent should do first
	Line     string // for the person
	// Sync says to run [syncer.Sync] with Auto, in a way that the agent does not wait for.
	Sync bool
}

// Handle does what baton does at a moment: it saves the trail, and says what the
// agent should know. It reads a bounded part of the ledger and the transcript.
// It may return advice with an error, when the ledger can be read but not written.
func Handle(ctx context.Context, l *txn.Ledger, m Event) (Reply, error) {
	switch {
	case l.Actor.Session == "":
		return Reply{}, ledger.Invalidf("the hook's input names no session")
	case !store.Exists(l.StoreDir) && !l.Tree.Settled() && l.Env.Get("BATON_DIR") == "":
		return Reply{}, ledger.NotFoundf("there is no ledger and no git checkout at %s; baton init there starts one", l.Opts.Dir)
	}
	a := &call{Ledger: l.Limited(txn.RecentSteps), Event: m}
	if m.Subagent != "" {
		a.MarkSubagent()
	}
	var faults [4]error
	a.settings, faults[0] = config.Load(l.Tree.Root, l.Env.Get)
	if !slices.Contains([]string{OnBeforeTool, OnUsage}, m.Kind) && (m.Subagent == "" || m.Kind == OnSubagent) {
		release := a.KeepOpen(ctx)
		defer release()
		faults[1] = a.saveOwnTrail(ctx)
	}
	// Most moments change nothing, and need no lock to find that out.
	err := a.Read(ctx, a.decide)
	if err == nil && a.briefDue != "" && a.briefDue != OnCompacted {
		faults[2] = a.catchUpOnOthers(ctx)
	}
	if err == nil && a.changed {
		a.writing = true
		if faults[3] = a.writeWithTimeout(ctx, a.decide); faults[3] != nil {
			a.writing = false
			err = a.Read(ctx, a.decide)
		}
	}
	if err == nil && a.briefDue != "" {
		a.Ledger = a.Limited(txn.BriefSteps)
		err = a.Read(ctx, a.sendBrief)
	}
	if err != nil {
		return Reply{}, err
	}
	a.Reply.Sync = a.syncDue()
	return a.Reply, cmp.Or(faults[:]...)
}

// An call is a call of [Handle] in progress.
type call struct {
	*txn.Ledger
	Event
	Reply
	settings config.Settings
	others   []trail.Session // the recent sessions of the worktree
	locked   bool            // a write has waited in vain

	// decide runs first to look, and then, if it has changed anything, to write.
	writing, changed bool
	state            view.HookState
	briefDue         string // the event for which a brief is due
	marker           string // the id for that brief
}

// writeWithTimeout is write for a hook, which must not wait long for another writer.
func (a *call) writeWithTimeout(ctx context.Context, fn func(*txn.Tx) error) error {
	return a.within(ctx, func(ctx context.Context) error { return a.Write(ctx, fn) })
}

func (a *call) within(ctx context.Context, write func(context.Context) error) error {
	if a.locked {
		return errLocked
	}
	ctx, cancel := context.WithTimeout(ctx, 1500*time.Millisecond)
	defer cancel()
	err := write(ctx)
	if a.locked = err != nil && ctx.Err() != nil; a.locked {
		return errLocked
	}
	return err
}

var errLocked = errors.New("the ledger is locked by another process, or its disk is slow, so nothing was saved; the next hook catches up")

// saveOwnTrail reads what the session's transcript has gained.
func (a *call) saveOwnTrail(ctx context.Context) error {
	var stored store.StoredSession
	if err := a.Read(ctx, func(tx *txn.Tx) (err error) {
		stored, _, err = tx.Store.Session(tx.CallerSession().Key())
		return err
	}); err != nil || stored.Cursors != nil && !agent.Behind(stored.Session) {
		return err
	}
	own := stored.Session
	if own.Path == "" {
		// The path that a client gives may be of no file yet, or of a stub.
		client, _ := agent.Named(a.Actor.Client)
		given, err := agent.Identify(a.Transcript)
		if own = given; err != nil || given.ID != a.Actor.Session || client.Hooks.GivesStubTranscript {
			own = a.TranscriptOf(a.CallerSession())
		}
		if own.Path == "" && err == nil && given.Client == a.Actor.Client && (given.ID == a.Actor.Session || strings.Contains(a.Transcript, a.Actor.Session)) {
			own = given
		}
		own.Client, own.ID = a.Actor.Client, a.Actor.Session
	}
	if own.Path == "" {
		return nil
	}
	return a.within(ctx, func(ctx context.Context) error { return a.Ingest(ctx, own, nil) })
}

func (a *call) watchKey() string {
	if a.Subagent != "" {
		return a.CallerSession().Key() + "/" + txn.Identifier(a.Subagent)
	}
	return a.CallerSession().Key()
}

func (a *call) decide(tx *txn.Tx) error {
	var before view.HookState
	a.state, a.Reply, a.briefDue, a.changed = view.HookState{}, Reply{}, "", false
	if err := a.spotSubagent(tx); err != nil {
		return err
	}
	if err := cmp.Or(tx.Store.Watch(a.watchKey(), &before), tx.Store.Watch(a.watchKey(), &a.state)); err != nil {
		return err
	}
	a.state.Usage.Update(a.Usage)
	for _, step := range a.steps() {
		if err := step(tx); err != nil {
			return err
		}
	}
	if a.changed = a.changed || !reflect.DeepEqual(before, a.state); !a.writing {
		return nil
	}
	tx.Notes = nil // that a task was started is no news to a log
	return tx.Store.SetWatch(a.watchKey(), a.state)
}

// steps returns what is to be done at the event, in order.
func (a *call) steps() []func(*txn.Tx) error {
	type list = []func(*txn.Tx) error
	switch {
	case a.Kind == OnBeforeTool:
		return list{a.guard}
	case a.Kind == OnAfterTool && a.Subagent != "":
		return list{a.briefSubagent, a.guard}
	case a.Kind == OnSubagent:
		return list{a.briefSubagent}
	case a.Subagent != "", a.Kind == OnUsage:
		return nil
	case a.Kind == OnPrompt:
		return list{a.briefIfDue, a.takeTask, a.news, a.rotate}
	case a.Kind == OnAfterTool:
		return list{a.briefIfDue, a.guard, a.news, a.rotate}
	case a.Kind == OnCompacting:
		return list{a.loseBrief}
	case a.Kind == OnStop:
		return list{a.takeTask, a.askToRecord}
	}
	return list{a.start}
}

// tell adds to what the agent is told.
func (a *call) tell(text string) {
	if text != "" {
		a.Context = strings.TrimPrefix(a.Context+"\n"+text, "\n")
	}
}
