package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/shell/added"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A tie is what links a line to an edit. The zero one is none.
type tie struct {
	edit  *edit
	known view.Known
	size  int // of the lines around it that the edit has too, in bytes
}

// ranks lists the ties from the weakest to the strongest.
var ranks = []view.Known{view.ByTime, view.ByPart, view.ByCommon, view.ByWhole, view.ByText}

func (t tie) compare(other tie) int {
	return cmp.Or(slices.Index(ranks, t.known)-slices.Index(ranks, other.known), t.size-other.size)
}

// An inquiry ties lines of one origin to edits.
type inquiry struct {
	tx     *txn.Tx
	origin worktree.Origin
	file   version // as the origin has it, since the lines around one may have changed since
	edits  []*edit // those that can have come before the commit

	changed map[string]time.Time // what [worktree.Worktree.ChangedBefore] has answered, by text
	proven  map[*edit]bool       // those that certainly added some line of the origin
}

func newInquiry(tx *txn.Tx, files editsByFile, t target, o worktree.Origin) (*inquiry, error) {
	q := &inquiry{tx: tx, origin: o, changed: map[string]time.Time{}, proven: map[*edit]bool{}}
	names := []string{o.Path, o.OldPath}
	if o.Commit == "" {
		names = append(names, t.path)
	}
	edits, err := files.under(tx, names...)
	if err != nil {
		return nil, err
	}
	q.edits = slices.DeleteFunc(edits, func(e *edit) bool { return q.isLate(e) && !isUndated(e) })
	lines := t.lines
	if o.Commit != "" {
		content, err := tx.Tree.ContentOf(tx.Ctx, o)
		if err != nil {
			return nil, err
		}
		lines = splitLines(decode(content))
	}
	q.file = versionOf(lines)
	return q, nil
}

// isLate reports whether an edit came after the commit, whose time is cut to a second.
func (q *inquiry) isLate(e *edit) bool {
	return q.origin.Commit != "" && !e.step.At.Before(q.origin.Recorded.Add(time.Second))
}

// isUndated reports whether an edit may be older than its time says.
func isUndated(e *edit) bool {
	client, _ := agent.Named(e.step.Session.Client)
	return client.Undated
}

// isStale reports whether the file was committed between an edit and the origin, with a change
// to some text unless that is empty. What the edit added should have come with that commit.
func (q *inquiry) isStale(e *edit, text string) (bool, error) {
	at, asked := q.changed[text]
	if !asked {
		var err error
		at, err = q.tx.Tree.ChangedBefore(q.tx.Ctx, q.origin, text)
		if err != nil {
			return false, err
		}
		q.changed[text] = at
	}
	return e.step.At.Before(at.Add(time.Second)), nil
}

// telling is the size from which the same lines are not written twice by chance.
const telling = 30

// fewLines is how many may still be an idiom that somebody else wrote too, while the edit itself was given up.
const fewLines = 2

// certain returns the tie of the line at an index to the edit that added it, if that is beyond doubt.
func (q *inquiry) certain(at int) (best tie, err error) {
	for _, e := range q.edits {
		shared := q.file.sharedRun(at, e.text)
		if shared.length() == 0 || q.isLate(e) || mayBeOlder(e) || q.file.repeats(shared) {
			continue
		}
		if shared.length() <= fewLines && !q.file.hasHalfOf(e.text) {
			continue
		}
		t := tie{edit: e, known: view.ByText, size: q.file.size(shared)}
		stale, err := q.isStale(e, "")
		if err != nil {
			return tie{}, err
		}
		isAllOfIt := shared.length() == len(e.text.digests) && !stale
		if t.size < telling && !isAllOfIt || t.compare(best) < 0 {
			continue
		}
		if stale { // as after a rebase, or when only a part of the work was committed
			stale, err = q.isStale(e, q.file.longestLine(shared))
			if err != nil {
				return tie{}, err
			}
		}
		if !stale {
			best = t
			q.proven[e] = true
		}
	}
	return best, nil
}

// mayBeOlder reports whether an edit's lines may have been in the file before it.
func mayBeOlder(e *edit) bool { return e.change.Lines.Form() == added.File && !e.change.Created }

// likely returns the best of the weaker ties of the line at an index, or with an index of -1, of
// a line that has no digest. It goes by what [inquiry.certain] has found of other lines.
func (q *inquiry) likely(at int) (best tie, err error) {
	for _, e := range q.edits {
		t := q.weakTie(at, e)
		if t.edit == nil {
			continue
		}
		stale, err := q.isStale(e, "")
		if err != nil {
			return tie{}, err
		}
		// It is in the commit only if that was amended or squashed, and not if it was rebased.
		afterwards := q.origin.Commit != "" && e.step.At.After(q.origin.Authored.Add(time.Second)) && !isUndated(e)
		if (stale || afterwards && t.size < telling) && !q.proven[e] {
			continue
		}
		// Of those that wrote all of the file, the later ones kept the line. Otherwise the latest counts.
		if best.known == view.ByWhole && t.known == view.ByWhole || t.compare(best) < 0 {
			continue
		}
		best = t
	}
	return best, nil
}

func (q *inquiry) weakTie(at int, e *edit) tie {
	form := e.change.Lines.Form()
	if form == added.Unknown && !q.isLate(e) {
		t := tie{edit: e, known: view.ByTime}
		if at >= 0 && strings.Contains(e.step.Text, q.file.texts[at]) { // a command that has the line
			t.size = 1
		}
		return t
	}
	if at < 0 {
		return tie{}
	}
	shared := q.file.sharedRun(at, e.text)
	digest := q.file.digests[at]
	switch {
	case shared.length() > 0 && q.file.repeats(shared) && len(q.file.places[digest]) > len(e.text.places[digest]):
		return tie{} // as with "return nil": the edit cannot have added them all
	case shared.length() > 0 && mayBeOlder(e):
		return tie{edit: e, known: view.ByWhole, size: q.file.size(shared)}
	case shared.length() > 0:
		return tie{edit: e, known: view.ByCommon, size: q.file.size(shared)}
	case form == added.Strings && hasPart(e, q.file.texts[at]):
		return tie{edit: e, known: view.ByPart}
	}
	return tie{}
}

// hasPart reports whether an edit starts or ends with a part of a line.
func hasPart(e *edit, line string) bool {
	digests := e.text.digests
	if len(digests) == 0 {
		return false
	}
	parts := added.PartsOf(line)
	return slices.Contains(parts, digests[0]) || slices.Contains(parts, digests[len(digests)-1])
}
