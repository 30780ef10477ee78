package reserve

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/tty"
)

// A watch follows the session that the user has on this terminal. It reads transcripts, and writes nothing.
//
// The same agent may run beside it in the same folder, and the user may clear one session or resume another. So the
// session is the one that last got something from here: the brief, a prompt in the arguments, or one that was typed.
type watch struct {
	ledger *txn.Ledger
	client agent.Client
	began  time.Time
	ref    string // of the brief
	args   []string

	found   trail.Session // zero until it is known
	session agent.Preview // as it was last read
	claimed time.Time     // when it last got something from here
	stamp   string        // of its transcript, as that was last read

	onScreen *regexp.Regexp // the client's words for a limit, or nil
	printed  string         // what may be the start of those
	shown    relay.Limit    // the limit that only the screen has told of
}

func newWatch(h *handoff.Handoff, args []string) *watch {
	w := &watch{ledger: h.Ledger(), began: time.Now(), ref: h.Ref, args: args}
	w.client, _ = agent.Named(h.To)
	if w.client.LimitOnScreen != "" {
		w.onScreen = regexp.MustCompile(w.client.LimitOnScreen)
	}
	if h.Resumes != nil {
		w.found = w.ledger.TranscriptOf(trail.Session{Client: h.To, ID: h.Resumes.ID})
	}
	return w
}

// look brings the watch up to date, given all that was typed, and what was printed since the last look.
func (w *watch) look(typed []tty.Message, printed string) {
	if w.mayHaveMoved(typed) {
		w.search(typed)
	}
	if w.found.Path != "" {
		stamp := agent.PeekStamp(w.found)
		if stamp == "" || stamp != w.stamp {
			w.session, w.stamp = agent.Peek(w.found), stamp
		}
	}
	w.readScreen(printed)
}

// lookAfterwards takes the session that was written last, since nothing is known of what was typed.
func (w *watch) lookAfterwards() {
	if found := w.recent(); len(found) > 0 {
		w.session = agent.Peek(found[0])
	}
}

// mayHaveMoved reports whether it is worth looking through the client's transcripts, of which there may be thousands.
func (w *watch) mayHaveMoved(typed []tty.Message) bool {
	if w.found.ID == "" {
		return w.ref != "" || len(w.args) > 0 || len(typed) > 0
	}
	const slowest = 20 * time.Second // that a client is to write a prompt down
	return slices.ContainsFunc(typed, func(m tty.Message) bool { return time.Since(m.Entered) < slowest })
}

// recent returns the client's sessions that have changed since it was started, the latest first.
func (w *watch) recent() []trail.Session {
	tree := w.ledger.Tree
	wants := func(s trail.Session) bool {
		below := strings.HasPrefix(s.Dir, tree.Root+string(filepath.Separator)) // as a worktree of its own may be
		isHere := below || tree.Owns(s.Dir) || agent.InSharedWorktreeFolder(s.Dir)
		return s.Client == w.client.Name && s.Role != trail.Headless && isHere
	}
	since := w.began.Add(-clockSlack)
	return agent.Search{Env: w.ledger.Env, Roots: []string{tree.Root}, Since: since, Wants: wants}.Recent()
}

// clockSlack allows for the rounding of times in files and transcripts.
const clockSlack = time.Second

func (w *watch) search(typed []tty.Message) {
	for _, s := range w.recent() {
		claim := w.claim(agent.Peek(s), typed)
		if s.ID == w.found.ID || claim.After(w.claimed) { // the same session may go on in another file
			w.found, w.claimed = s, txn.Later(claim, w.claimed)
		}
	}
}

// claim returns when a session last got something from this terminal, or zero if it never did.
func (w *watch) claim(s agent.Preview, typed []tty.Message) (at time.Time) {
	for _, step := range s.Steps {
		if step.Kind == trail.Marker && step.ID == w.ref {
			at = txn.Later(at, w.began)
		}
		if step.Kind != trail.Turn && step.Kind != trail.Plan || step.At.Before(w.began.Add(-clockSlack)) {
			continue
		}
		if cameFrom(step, strings.Join(w.args, " ")) {
			at = txn.Later(at, w.began)
		}
		for _, m := range typed {
			at = txn.Later(at, claimBy(m, step))
		}
	}
	return at
}

// claimBy returns the time of a message if a turn seems to be that message. One that was edited, or taken from the
// history, has other words than its keys, so it is known only by coming at once. The words count for more.
func claimBy(m tty.Message, turn trail.Step) time.Time {
	const atOnce = 3 * time.Second
	delay := turn.At.Sub(m.Entered)
	switch {
	case m.Entered.IsZero() || delay < -clockSlack:
		return time.Time{}
	case cameFrom(turn, m.Text):
		return m.Entered.Add(time.Nanosecond)
	case delay < atOnce:
		return m.Entered
	}
	return time.Time{}
}

// readScreen looks for the words of a client that waits at a limit. They count only in the middle of a turn,
// since an answer may quote them, and only until the session goes on.
func (w *watch) readScreen(printed string) {
	if w.onScreen == nil {
		return
	}
	if source.WentOnAfter(w.session.Steps, w.shown.Met) {
		w.shown = relay.Limit{}
	}
	printed = w.printed + printed
	words := w.onScreen.FindString(printed)
	switch {
	case words == "":
		w.printed = text.Tail(printed, 200)
	case w.session.ID == "":
		w.printed = words
	case w.isIdle(), w.shown.Holds(time.Now()):
		w.printed = ""
	default:
		w.printed = ""
		w.shown = relay.LimitOf(words, trail.Usage{}, time.Now())
	}
}

// limit returns the one at which the session stands, or a zero one. One from before this start does not count.
func (w *watch) limit() relay.Limit {
	limit := source.LimitOf(w.session)
	if limit.Met.After(w.began) {
		return limit
	}
	return w.shown
}

// isIdle reports whether the agent has ended its turn.
func (w *watch) isIdle() bool {
	for _, s := range slices.Backward(w.session.Steps) {
		switch {
		case s.Sub, s.IsToolUse() && s.Source != "": // a subagent's, or the user's own command
		case s.Kind == trail.Stop, s.Kind == trail.Reply && !s.Interim:
			return true
		case s.IsToolUse(), s.Kind == trail.Reply, s.Kind == trail.Turn, s.Kind == trail.Marker:
			return false
		}
	}
	return false
}
