package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Choice says which session an operation is to work from. With none of its fields
// set, that is the one which a person last drove in this worktree.
type Choice struct {
	// From, Session and Transcript name it by its agent, by its id or by its file. Only Session
	// and Transcript go together, to choose among the sessions of one file.
	From, Session, Transcript string
	// Own takes the caller's own session.
	Own bool
	// Except is an agent whose sessions are skipped, unless From names it.
	Except string
	// Skip is the key of a session that is not chosen, unless Session or Transcript names it.
	Skip string
	// Choose, if set, is asked for an index when several sessions are recent.
	Choose func([]Session) (int, error)
}

// Validate checks c, and gives its agent the name that baton knows it by.
func (c *Choice) Validate() error {
	if c.From == "" {
		return nil
	}
	if c.Session+c.Transcript != "" {
		return ledger.Invalidf("choose the session in one way: " +
			"by its agent (--from), its id (--session) or its file (--transcript)")
	}
	client, _ := agent.Named(c.From)
	if !client.Readable() {
		return ledger.Invalidf("baton cannot read the sessions of %q; it reads those of: %s",
			c.From, agent.Names(agent.Client.Readable))
	}
	c.From = client.Name
	return nil
}

// IsOpen reports whether c leaves the choice to baton.
func (c Choice) IsOpen() bool { return !c.Own && c.From+c.Session+c.Transcript == "" }

// Choose returns the session that c means. That is a zero one if c names no session, and none is found.
func Choose(ctx context.Context, l *txn.Ledger, c Choice) (trail.Session, error) {
	switch {
	case c.Transcript != "":
		return sessionInFile(l, l.Abs(c.Transcript), c.Session)
	case c.Session != "":
		return sessionByID(ctx, l, c.Session)
	case c.Own:
		return ownSession(l), nil
	}
	return bestSession(ctx, l, c)
}

// WhereItWorked returns the ledger of the worktree that holds the work of s, which c chose. That is l itself
// if c names a session that has nothing to do with this worktree: the user is bringing it here.
func WhereItWorked(ctx context.Context, l *txn.Ledger, c Choice, s trail.Session) (*txn.Ledger, error) {
	if s.Path == "" || l.Host != nil {
		return l, nil
	}
	places, err := placesOf(ctx, l)
	if err != nil {
		return nil, err
	}
	places.UseCache(l.StoreDir)
	p := places.Locate(s)
	named := c.Session+c.Transcript != ""
	if p.Tree == "" || p.Tree == l.Tree.Root || named && p.Relation == place.Aside {
		return l, nil
	}
	l.Notify("the session's work is in the worktree %s, so the handoff is made there", p.Tree)
	return l.In(ctx, p.Tree)
}

// ownSession returns the caller's session, or a zero one if that has no transcript.
func ownSession(l *txn.Ledger) trail.Session {
	if l.Actor.Session == "" {
		return trail.Session{}
	}
	own := l.TranscriptOf(l.CallerSession())
	if own.Path == "" {
		return trail.Session{}
	}
	return own
}

// bestSession returns the first of the worktree's candidates, or the one that c.Choose picks.
func bestSession(ctx context.Context, l *txn.Ledger, c Choice) (trail.Session, error) {
	list, err := Candidates(ctx, l, func(client string) bool {
		return client == c.From || c.From == "" && client != c.Except
	})
	if err != nil {
		return trail.Session{}, err
	}
	other := ""
	if i := slices.IndexFunc(list, func(one Candidate) bool { return one.Preview.Key() == c.Skip }); i >= 0 {
		other = "other "
		list = slices.Delete(list, i, i+1)
		rank(list) // it may have made the others look old
	}
	if len(list) == 0 && c.From != "" {
		return trail.Session{}, ledger.NotFoundf("no %s%s session was found in %s; "+
			"baton sessions lists those there are", other, agent.Title(c.From), l.Tree.Root)
	}
	if len(list) == 0 {
		return trail.Session{}, nil
	}

	contenders := slices.DeleteFunc(slices.Clone(list), func(one Candidate) bool { return !one.contender })
	if len(contenders) < 2 {
		return list[0].Preview.Session, nil
	}
	if c.Choose == nil {
		l.Notify("%d sessions are recent here; baton sessions lists them, and --session ID chooses another",
			len(contenders))
		return list[0].Preview.Session, nil
	}
	i, err := c.Choose(publicSessions(contenders))
	if err != nil {
		return trail.Session{}, err
	}
	return contenders[i].Preview.Session, nil
}

// LatestIfUnbound returns the session that baton pass would take, for a person who is on no unfinished task
// and names none. For any other caller it returns a zero one.
func LatestIfUnbound(ctx context.Context, l *txn.Ledger) (trail.Session, error) {
	if !l.IsPerson() || l.Host != nil {
		return trail.Session{}, nil
	}
	hasTask := false
	err := l.WithoutNotes().Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.CurrentTask()
		hasTask = task.Status.Live() || tx.NamedTask() != ""
		return err
	})
	if err != nil || hasTask {
		return trail.Session{}, err
	}
	return Choose(ctx, l.WithoutNotes(), Choice{})
}

// Undisputed returns the best session of the worktree if it is a client's, has done some work, and has no
// recent rival of another client. Otherwise it returns a zero one.
func Undisputed(ctx context.Context, l *txn.Ledger, client string) (trail.Session, error) {
	list, err := Candidates(ctx, l.WithoutNotes(), func(string) bool { return true })
	if err != nil || len(list) == 0 {
		return trail.Session{}, err
	}
	best := list[0]
	isRival := func(c Candidate) bool { return c.contender && c.Agent != client }
	hasWorked := slices.ContainsFunc(best.Preview.Steps, trail.Step.IsToolUse)
	if best.Agent != client || slices.ContainsFunc(list, isRival) || !hasWorked && len(list) > 1 {
		return trail.Session{}, nil
	}
	return best.Preview.Session, nil
}

// sessionInFile returns the session in a file whose id starts with id. With no
// id, it returns the latest that a person drove in this worktree, or else anywhere.
func sessionInFile(l *txn.Ledger, path, id string) (trail.Session, error) {
	all, err := agent.Sessions(path)
	if err != nil {
		return trail.Session{}, err
	}
	if id != "" {
		return sessionWithID(all, id, path+" has none with that id")
	}
	chosen := all[0]
	for _, s := range all {
		if s.Role != trail.Delegated && l.Tree.Owns(s.Dir) {
			chosen = s
			break
		}
	}
	others := slices.DeleteFunc(all, func(s trail.Session) bool {
		return s.ID == chosen.ID || s.Role == trail.Delegated
	})
	if len(others) > 0 {
		l.Notify("the file also holds %s; add --session ID for one, such as %s",
			text.Count(len(others), "other session"), others[0].ID)
	}
	return chosen, nil
}

// sessionByID returns the session whose id starts with id. If no transcript has one, it looks
// in the stored trail.
func sessionByID(ctx context.Context, l *txn.Ledger, id string) (trail.Session, error) {
	found := agent.Locate(append(slices.Clip(l.Env), "PWD="+l.Tree.Root), "", id)
	if len(found) == 0 {
		err := l.Read(ctx, func(tx *txn.Tx) error {
			stored, err := tx.Store.SessionsWithPrefix(id)
			for _, s := range stored {
				found = append(found, s.Session)
			}
			return err
		})
		if err != nil {
			return trail.Session{}, err
		}
	}
	return sessionWithID(found, id, "baton sessions lists those of this worktree")
}

// sessionWithID returns the one of all whose id is id, or starts with it. If there
// is none, the error ends in hint.
func sessionWithID(all []trail.Session, id, hint string) (trail.Session, error) {
	found := slices.DeleteFunc(all, func(s trail.Session) bool { return !strings.HasPrefix(s.ID, id) })
	var ids []string
	for _, s := range found {
		if s.ID == id || len(found) == 1 {
			return s, nil
		}
		ids = append(ids, s.ID)
	}
	if len(found) == 0 {
		return trail.Session{}, ledger.NotFoundf("unknown session %q; %s", id, hint)
	}
	examples := strings.Join(ids[:min(len(ids), 4)], ", ")
	return trail.Session{}, ledger.NotFoundf("the session id %q is ambiguous; give more of it: %s", id, examples)
}

// UnlessImported returns s, or a zero session if the caller's task was imported since s
// last worked. Whoever imports a handoff means to go on with that. So does whoever has checked out
// a branch with which a teammate has shared a task, if s worked on another.
func UnlessImported(ctx context.Context, l *txn.Ledger, s trail.Session) (trail.Session, error) {
	err := l.Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.CurrentTask()
		if err != nil || !task.Status.Live() {
			return err
		}
		handoffs, err := tx.Store.Records(store.Query{
			Kinds:        []ledger.Kind{ledger.Handoff},
			Scopes:       []ledger.Scope{ledger.TaskScope(task.ID)},
			ChangedAfter: s.Last,
		})
		if slices.ContainsFunc(handoffs, func(r ledger.Record) bool { return r.Origin != nil }) {
			s = trail.Session{}
		}
		if err != nil || s.Branch == "" || s.Branch == cmp.Or(tx.Tree.Branch, "HEAD") {
			return err
		}
		states, err := tx.Shared().OfTask(task.ID)
		if len(states) > 0 {
			s = trail.Session{}
		}
		return err
	})
	return s, err
}

// OrStored returns s. If that is zero, it returns the latest stored session of the caller's
// task, if there is one: the transcripts may be gone while the task's trail is not.
func OrStored(ctx context.Context, l *txn.Ledger, s trail.Session) (trail.Session, error) {
	if s.ID != "" {
		return s, nil
	}
	err := l.Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.ExistingTask()
		if err != nil || !task.Status.Live() {
			return err
		}
		sessions, err := tx.Store.SessionsOf(task.ID)
		for _, stored := range sessions {
			if stored.Revision > 0 && !stored.Forgotten && stored.Role != trail.Delegated {
				s = stored.Session
				break
			}
		}
		return err
	})
	return s, err
}
