// Package hooks decides what baton does and says when an agent's client runs a hook.
package hooks

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// The kinds of [Event].
const (
	OnStart      = spec.OnStart
	OnResume     = spec.OnResume
	OnFork       = spec.OnFork
	OnCompacted  = spec.OnCompacted
	OnAttach     = spec.OnAttach
	OnPrompt     = spec.OnPrompt
	OnBeforeTool = spec.OnBeforeTool
	OnAfterTool  = spec.OnAfterTool
	OnCompacting = spec.OnCompacting
	OnStop       = spec.OnStop
	OnSubagent   = spec.OnSubagent
	OnRequest    = spec.OnRequest
	OnUsage      = "usage" // only reports Usage
)

// An Event is a point in an agent's session at which its client runs a hook. The
// client and the session are those of [txn.Options].
type Event struct {
	Kind       string // one of the On constants
	Transcript string // the path of the session's transcript, if the client gives one
	Subagent   string // the id of the subagent that the event is about, if any
	Prompt     string // what the user typed, if the event carries it
	// Command and Files are what a tool runs or edits.
	Command string
	Files   []string
	// CommandDir is the folder in which the tool runs Command, if it names one.
	CommandDir string
	// Output is what a command printed, and Failed says that the client takes it for a failure.
	Output string
	Failed bool
	// Limit is the client's words for the usage limit that a request has met, if one has.
	Limit string
	// Mute says that the client shows the agent no context at this event.
	Mute bool
	// Forced says, at a stop, that a hook had forced the turn.
	Forced bool
	// Ended, Cleared and ApprovesPlan are as in [spec.HookEvent].
	Ended, Cleared, ApprovesPlan bool
	Usage                        view.Usage // what the client says of the session's limits
}

// A Reply is what a hook answers. Most are empty.
type Reply struct {
	Context  string // for the agent
	Hold     string // why the tool should not run
	Continue string // at a stop: what the agent should do first
	Line     string // for the person
	// Sync says to run [syncer.Sync] with Auto, in a way that the agent does not wait for.
	Sync bool
	// ReadHistory says to run [history.Update] in the same way.
	ReadHistory bool
}

// Handle does what baton does at an event: it saves the trail, and says what the agent should
// know. It reads a bounded part of the ledger and of the transcript. It returns both a reply
// and an error if the settings are faulty, or if the ledger can be read but not written.
func Handle(ctx context.Context, l *txn.Ledger, event Event) (Reply, error) {
	if l.Actor.Session == "" {
		return Reply{}, ledger.Invalidf("the hook's input names no session")
	}
	if err := MayRun(l); err != nil {
		return Reply{}, err
	}
	a := &call{Ledger: l.Limited(txn.RecentSteps).Hurried(ctx), Event: event}
	if event.Subagent != "" {
		a.MarkSubagent()
	}
	settings, err := config.Load(l.Tree.Root, l.Env.Get)
	a.settings = settings
	a.tolerate(err)
	if a.savesTrail() {
		release := a.KeepOpen(ctx)
		defer release()
		a.tolerate(a.saveOwnTrail(ctx))
	}
	if err := a.answer(ctx); err != nil {
		return Reply{}, err
	}
	a.Sync = a.syncDue()
	if a.brief != nil {
		a.tolerate(a.Read(ctx, func(tx *txn.Tx) (err error) {
			a.ReadHistory, err = history.IsUnread(tx)
			return err
		}))
	}
	return a.Reply, a.fault
}

// MayRun returns an error if hooks have nothing to do in l's folder, since that is no project.
func MayRun(l *txn.Ledger) error {
	if err := l.MayCreate(); err != nil {
		return err
	}
	if !store.Exists(l.StoreDir) && !l.Tree.IsProject() && l.Env.Get("BATON_DIR") == "" {
		return ledger.NotFoundf("there is no ledger and no git checkout at %s; baton init there starts one", l.Opts.Dir)
	}
	return nil
}

// A call is a call of [Handle] in progress.
type call struct {
	*txn.Ledger
	Event
	Reply
	settings config.Settings
	others   []trail.Session // the other recent sessions of the worktree
	locked   bool            // a write has timed out, so no other is tried
	fault    error           // the first error that did not prevent a reply

	brief    *briefing.Brief    // the one that was due, once it is written
	found    *[]recalling.Found // what bears on the prompt, once that is known
	arrivals int64              // the store's count of arrivals at that time
	wayOn    string             // how the user can go on after a usage limit, once that is known

	// These belong to [call.decide], which runs first in a read and, if need be, again in a write.
	writing  bool // this run is the write
	changed  bool // there is something to write
	state    view.HookState
	briefDue string       // the kind of event for which a brief is due, or ""
	planned  *txn.Session // the session whose plan this one seems to carry out
	goesOn   bool         // the session seems to go on with earlier work, which may not be saved yet
}

// tolerate keeps an error, which may be nil, to be returned with the reply.
func (a *call) tolerate(err error) {
	if a.fault == nil {
		a.fault = err
	}
}

// answer works out the reply, and saves what the session has been told. It writes a brief before it
// saves that the session has had one. So if the hook runs out of time, the next one tries again.
func (a *call) answer(ctx context.Context) error {
	// Most events change nothing, and need no lock to find that out.
	if err := a.Read(ctx, a.decide); err != nil {
		return err
	}
	if a.goesOn || a.briefDue != "" && a.briefDue != OnCompacted {
		a.tolerate(a.catchUpOnOthers(ctx))
	}
	a.keepIndex(ctx)
	if a.goesOn || a.briefDue != "" {
		if err := a.Limited(txn.BriefSteps).Read(ctx, a.decideAndWriteBrief); err != nil {
			return err
		}
	}
	if a.changed {
		if err := a.decideAndSave(ctx); err != nil {
			return err
		}
	}
	if a.briefDue != "" && a.brief != nil { // else a hook that fired at the same time has given it
		a.sendBrief()
	}
	return nil
}

// decideAndSave decides again, in a write. If the write fails, it decides once more without
// writing, so that the agent still gets a reply.
func (a *call) decideAndSave(ctx context.Context) error {
	a.writing = true
	err := a.withTimeout(ctx, func(ctx context.Context) error { return a.Write(ctx, a.decide) })
	if err == nil {
		return nil
	}
	a.tolerate(err)
	a.writing = false
	return a.Read(ctx, a.decide)
}

// writeTimeout is how long a hook waits for a write, since the agent waits for the hook.
const writeTimeout = 1500 * time.Millisecond

var errLocked = errors.New("the ledger is locked by another process, or its disk is slow, " +
	"so nothing was saved; the next hook catches up")

// withTimeout gives write a limited time. Once one write has timed out, the rest fail at once.
func (a *call) withTimeout(ctx context.Context, write func(context.Context) error) error {
	if a.locked {
		return errLocked
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err := write(ctx)
	if err != nil && ctx.Err() != nil {
		a.locked = true
		return errLocked
	}
	return err
}

// savesTrail reports whether the event is one at which the session's trail is saved.
func (a *call) savesTrail() bool {
	if a.Kind == OnBeforeTool || a.Kind == OnUsage {
		return false
	}
	return a.Subagent == "" || a.Kind == OnSubagent
}

// saveOwnTrail stores what the session's transcript has gained.
func (a *call) saveOwnTrail(ctx context.Context) error {
	var stored store.StoredSession
	err := a.Read(ctx, func(tx *txn.Tx) (err error) {
		stored, _, err = tx.Store.Session(tx.CallerSession().Key())
		return err
	})
	if err != nil {
		return err
	}
	own := stored.Session
	if a.mayHaveMoved(own.Path) {
		if found := a.findOwnTranscript(); found.Path != "" {
			own = found
			own.Client, own.ID = a.Actor.Client, a.Actor.Session
		}
	}
	if own.Path == "" || own.Path == stored.Path && !txn.HasUnread(stored) {
		return nil
	}
	return a.withTimeout(ctx, func(ctx context.Context) error { return a.Ingest(ctx, own, nil) })
}

// mayHaveMoved reports whether there is no file at a transcript's stored path, or the client names another.
func (a *call) mayHaveMoved(path string) bool {
	if _, err := os.Stat(path); err != nil {
		return true
	}
	client, _ := agent.Named(a.Actor.Client)
	return a.Transcript != "" && a.Transcript != path && !client.Hooks.GivesStubTranscript
}

// findOwnTranscript returns the caller's session, with the path of its transcript if it has one.
func (a *call) findOwnTranscript() trail.Session {
	// The path that a client gives may be of no file yet, or of a stub.
	given, err := agent.Identify(a.Transcript)
	if err != nil {
		return a.TranscriptOf(a.CallerSession())
	}
	client, _ := agent.Named(a.Actor.Client)
	if given.ID == a.Actor.Session && !client.Hooks.GivesStubTranscript {
		return given
	}
	found := a.TranscriptOf(a.CallerSession())
	namesSession := given.ID == a.Actor.Session || strings.Contains(a.Transcript, a.Actor.Session)
	if found.Path == "" && given.Client == a.Actor.Client && namesSession {
		return given
	}
	return found
}
