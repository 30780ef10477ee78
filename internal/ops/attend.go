package ops

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
)

// The events of a [Moment].
const (
	OnStart      = "start"  // a new session
	OnResume     = "resume" // an old one, which has its context
	OnCompacted  = "compacted"
	OnAttach     = "attach" // a new session, or an old one that has lost what it was told
	OnPrompt     = "prompt"
	OnBeforeTool = "before-tool"
	OnAfterTool  = "after-tool"
	OnCompacting = "compacting"
	OnStop       = "stop"
	OnSubagent   = "subagent"
	OnUsage      = "usage" // only reports Usage
)

// A Moment is a point in an agent's session at which its client runs a hook. The
// client and the session are those of [Options].
type Moment struct {
	Event      string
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
	Usage  Usage // whatever the client says of it
}

// Advice is what a hook answers. Mostly it is empty.
type Advice struct {
	Context  string // for the agent
	Hold     string // why the tool should not run
	Continue string // at a stop: what the agent should do first
	Line     string // for the person
	// Sync says to run [Ledger.Sync] with Auto, in a way that the agent does not wait for.
	Sync bool
}

// Attend does what baton does at a moment: it saves the trail, and says what the
// agent should know. It reads a bounded part of the ledger and the transcript.
// It may return advice with an error, when the ledger can be read but not written.
func (l *Ledger) Attend(ctx context.Context, m Moment) (Advice, error) {
	switch {
	case l.actor.Session == "":
		return Advice{}, ledger.Invalidf("the hook's input names no session")
	case !store.Exists(l.dir) && !l.tree.Settled() && l.env.Get("BATON_DIR") == "":
		return Advice{}, ledger.NotFoundf("there is no ledger and no git checkout at %s; baton init there starts one", l.opts.Dir)
	}
	a := &attendance{Ledger: l.glancing(recentSteps), Moment: m}
	if m.Subagent != "" {
		a.markSubagent()
	}
	var faults [4]error
	a.settings, faults[0] = config.Load(l.tree.Root, l.env.Get)
	if !slices.Contains([]string{OnBeforeTool, OnUsage}, m.Event) && (m.Subagent == "" || m.Event == OnSubagent) {
		release := a.keepOpen(ctx)
		defer release()
		faults[1] = a.saveOwnTrail(ctx)
	}
	// Most moments change nothing, and need no lock to find that out.
	err := a.read(ctx, a.decide)
	if err == nil && a.waking != "" && a.waking != OnCompacted {
		faults[2] = a.catchUpOnOthers(ctx)
	}
	if err == nil && a.changed {
		a.writing = true
		if faults[3] = a.briefly(ctx, a.decide); faults[3] != nil {
			a.writing = false
			err = a.read(ctx, a.decide)
		}
	}
	if err == nil && a.waking != "" {
		a.Ledger = a.glancing(briefSteps)
		err = a.read(ctx, a.wake)
	}
	if err != nil {
		return Advice{}, err
	}
	a.Advice.Sync = a.syncDue()
	return a.Advice, cmp.Or(faults[:]...)
}

// An attendance is a call of [Ledger.Attend] in progress.
type attendance struct {
	*Ledger
	Moment
	Advice
	settings config.Settings
	others   []trail.Session // the recent sessions of the worktree
	locked   bool            // a write has waited in vain

	// decide runs first to look, and then, if it has changed anything, to write.
	writing, changed bool
	watch            watch
	waking           string // the event for which a brief is due
	marker           string // the id for that brief
}

// A watch is what a session has been told.
type watch struct {
	Woke bool `json:"woke,omitzero"`
	// Started is the last event, if that woke it. The same again is a second hook file's.
	Started   string    `json:"started,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	Stopped   bool      `json:"stopped,omitzero"` // its last turn has ended
	Lost      bool      `json:"lost,omitzero"`    // a compaction began, and no brief has followed
	Summary   int       `json:"summary,omitzero"` // the last step of the trail that a brief came after
	Arrivals  int64     `json:"arrivals,omitzero"`
	// Resumed and Briefed bound the time of which a resumed session's brief has told.
	Resumed time.Time `json:"resumed,omitzero"`
	Briefed time.Time `json:"briefed,omitzero"`
	NewsDue bool      `json:"news_due,omitzero"`

	Shown  []ledger.Hash `json:"shown,omitempty"`
	Warned []string      `json:"warned,omitempty"`
	Asked  int           `json:"asked,omitzero"` // the turn after which it was asked to record
	Usage  Usage         `json:"usage,omitzero"` // what hooks, and not the transcript, have said
}

// briefly is write for a hook, which must not wait long for another writer.
func (a *attendance) briefly(ctx context.Context, fn func(*op) error) error {
	return a.within(ctx, func(ctx context.Context) error { return a.write(ctx, fn) })
}

func (a *attendance) within(ctx context.Context, write func(context.Context) error) error {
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
func (a *attendance) saveOwnTrail(ctx context.Context) error {
	var stored store.StoredSession
	if err := a.read(ctx, func(o *op) (err error) {
		stored, _, err = o.tx.Session(o.callerSession().Key())
		return err
	}); err != nil || stored.Cursors != nil && !agent.Behind(stored.Session) {
		return err
	}
	own := stored.Session
	if own.Path == "" {
		// The path that a client gives may be of no file yet, or Gemini's of a stub.
		given, err := agent.Identify(a.Transcript)
		if own = given; err != nil || given.ID != a.actor.Session || a.actor.Client == "gemini" {
			own = a.transcriptOf(a.callerSession())
		}
		if own.Path == "" && err == nil && given.Client == a.actor.Client && (given.ID == a.actor.Session || strings.Contains(a.Transcript, a.actor.Session)) {
			own = given
		}
		own.Client, own.ID = a.actor.Client, a.actor.Session
	}
	if own.Path == "" {
		return nil
	}
	return a.within(ctx, func(ctx context.Context) error { return a.ingest(ctx, own, nil) })
}

func (a *attendance) watchKey() string {
	if a.Subagent != "" {
		return a.callerSession().Key() + "/" + identifier(a.Subagent)
	}
	return a.callerSession().Key()
}

func (a *attendance) decide(o *op) error {
	var before watch
	a.watch, a.Advice, a.waking, a.changed = watch{}, Advice{}, "", false
	if err := a.spotSubagent(o); err != nil {
		return err
	}
	if err := cmp.Or(o.tx.Watch(a.watchKey(), &before), o.tx.Watch(a.watchKey(), &a.watch)); err != nil {
		return err
	}
	a.watch.Usage.update(a.Usage)
	for _, step := range a.steps() {
		if err := step(o); err != nil {
			return err
		}
	}
	if a.changed = a.changed || !reflect.DeepEqual(before, a.watch); !a.writing {
		return nil
	}
	o.notes = nil // that a task was started is no news to a log
	return o.tx.SetWatch(a.watchKey(), a.watch)
}

// steps returns what is to be done at the event, in order.
func (a *attendance) steps() []func(*op) error {
	type list = []func(*op) error
	switch {
	case a.Event == OnBeforeTool:
		return list{a.guard}
	case a.Event == OnAfterTool && a.Subagent != "":
		return list{a.briefSubagent, a.guard}
	case a.Event == OnSubagent:
		return list{a.briefSubagent}
	case a.Subagent != "", a.Event == OnUsage:
		return nil
	case a.Event == OnPrompt:
		return list{a.wakeIfDue, a.takeTask, a.news, a.rotate}
	case a.Event == OnAfterTool:
		return list{a.wakeIfDue, a.guard, a.news, a.rotate}
	case a.Event == OnCompacting:
		return list{a.loseBrief}
	case a.Event == OnStop:
		return list{a.takeTask, a.askToRecord}
	}
	return list{a.start}
}

// tell adds to what the agent is told.
func (a *attendance) tell(text string) {
	if text != "" {
		a.Context = strings.TrimPrefix(a.Context+"\n"+text, "\n")
	}
}
