package claude

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/trail"
)

// Records form a tree. A rewind mostly writes nothing, and shows only in that the next thing
// which the user does has an earlier parent. The client's own records fork all the time.

// A link is a record's id, or a null that stands for the start of the conversation.
type link struct {
	id      string
	isStart bool
}

func (l *link) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		l.isStart = dec.PeekKind() == 'n'
		return dec.SkipValue()
	}
	token, err := dec.ReadToken()
	l.id = token.String()
	return err
}

// The reader's notes on the tree.
const (
	noteLeaf = "leaf" // the id of the last record
	noteRoot = "root" // that of the last one with no parent
	// noteChained is the session of the last record that had a parent.
	noteChained = "chained"
)

// place notes where a record is in the tree, once it is read.
func (r reader) place() {
	if r.UUID == "" || r.bySubagent() {
		return
	}
	r.Note(noteLeaf, r.UUID)
	switch {
	case r.ParentUUID.id != "":
		r.Note(noteChained, "in "+r.SessionID)
	case r.Type == "user":
		r.Note(noteRoot, r.UUID)
	}
}

// turnKey is the key of a turn with the given parent, and answerKey that of a reply.
func turnKey(parent string) string { return "after " + parent }
func answerKey(id string) string   { return "answer " + id }

// isRepeated reports whether the record, which the user caused, has been read before.
func (r reader) isRepeated() bool {
	earlier, ok := r.Find(turnKey(r.ParentUUID.id))
	return r.UUID != "" && (ok && earlier.ID == r.UUID || r.Cursor.Notes[noteRoot] == r.UUID)
}

// branch notices whether a record that the user caused goes on from an earlier point.
func (r reader) branch() {
	switch parent := r.ParentUUID; {
	case r.bySubagent(), r.isRepeated():
	case parent.isStart && r.Cursor.Notes[noteChained] == "in "+r.SessionID:
		r.rewindAfter(0)
	case parent.id != "":
		r.goOnFrom(parent.id)
	}
}

// goOnFrom takes back the turns that came after a record.
func (r reader) goOnFrom(id string) {
	_, hasTurn := r.Find(turnKey(id))
	answer, isAnswer := r.Find(answerKey(id))
	switch {
	case !hasTurn && isAnswer:
		r.rewindAfter(answer.Seq)
	case hasTurn, id != r.Cursor.Notes[noteLeaf]:
		r.TakeBack(turnKey(id), r.UUID)
	}
}

// rewindAfter takes back the first prompt after a step, if there is one, and all that followed it.
func (r reader) rewindAfter(seq int) {
	back := 0
	for _, s := range slices.Backward(r.Steps()) {
		if s.Seq <= seq {
			break
		}
		if s.Kind == trail.Turn && !s.MidTurn {
			back = s.Seq
		}
	}
	if back > 0 {
		r.add(trail.Step{Kind: trail.Rewind, Back: back, Key: turnKey(r.ParentUUID.id), ID: r.UUID})
	}
}

// leaf reads the record that says where the conversation ends. It tells of a rewind only if
// it is marked so, as it is for one that an editor or another host asked for.
func (r reader) leaf() {
	if !r.Rewound || r.Helper {
		return
	}
	cut := slices.IndexFunc(r.Steps(), func(s trail.Step) bool {
		return s.Kind == trail.Turn && s.ID != "" && s.ID == r.CutUUID
	})
	switch {
	case cut >= 0:
		r.add(trail.Step{Kind: trail.Rewind, Back: r.Steps()[cut].Seq})
	case r.LeafUUID.isStart:
		r.rewindAfter(0)
	case r.LeafUUID.id != "":
		r.goOnFrom(r.LeafUUID.id)
	}
}
