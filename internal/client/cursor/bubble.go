package cursor

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// A bubble is a message in the editor.
type bubble struct {
	ID         string         `json:"bubbleId"`
	Type       int            `json:"type"`
	Capability int            `json:"capabilityType"`
	Created    jsontext.Value `json:"createdAt"` // as text, or in milliseconds
	Text       string         `json:"text"`
	Simulated  bool           `json:"isSimulatedMsg"` // the editor wrote it in the user's name
	Thought    bool           `json:"isThought"`
	Images     []struct{}     `json:"images"`
	Tool       toolUse        `json:"toolFormerData"`
	Error      struct {
		Title   string `json:"title"`
		Message string `json:"message"`
		Details string `json:"error"` // JSON, with a code
	} `json:"errorDetails"`
}

// Values of a bubble's type and capability.
const (
	byUser      = 1
	summarizing = 22
)

// A toolUse is a call, and later its result too.
type toolUse struct {
	Name     string         `json:"name"`
	Status   string         `json:"status"`
	Decision string         `json:"userDecision"`
	RawArgs  jsontext.Value `json:"rawArgs"`
	Params   jsontext.Value `json:"params"`
	Result   jsontext.Value `json:"result"`
}

func (t toolUse) ended() bool {
	return t.Status == "completed" || t.Status == "error" || t.Status == "cancelled"
}

func (t toolUse) input() input { return inputOf(t.RawArgs, t.Params) }

// A stage is a record: the part of a bubble that is to be read now.
type stage struct {
	Part   string `json:"part"`
	Bubble bubble `json:"bubble"`
}

// The parts of a bubble, in their order.
const (
	partText   = "text"
	partCall   = "call"
	partResult = "result"
	partError  = "error"
)

func (e editor) messages(c composer) []spec.Message {
	lastTurn := 0
	for i, h := range c.Bubbles {
		if h.Type == byUser {
			lastTurn = i
		}
	}
	// A chat that is at work is stored as aborted, which it would be if the editor ended.
	idle := c.Status != "generating" && c.Status != "aborted"
	list := make([]spec.Message, len(c.Bubbles))
	for i, h := range c.Bubbles {
		list[i] = spec.Message{ID: h.ID, Load: func() ([][]byte, bool, error) {
			past, followed := i < lastTurn, i < len(c.Bubbles)-1
			data, err := e.value(bubbleKey + c.id + ":" + h.ID)
			if errors.Is(err, sql.ErrNoRows) {
				return nil, past, nil
			}
			var b bubble
			if err != nil || !jsonl.Decode(data, &b) {
				return [][]byte{data}, true, err
			}
			b.ID, b.Type = h.ID, cmp.Or(b.Type, h.Type)
			records := b.records(idle || followed)
			return records, past || followed && (b.Tool.Name == "" || b.Tool.ended()), nil
		}}
	}
	return list
}

// records returns the parts of b that are ready. written says that no more of its text will come.
func (b bubble) records(written bool) (records [][]byte) {
	add := func(part string) { records = append(records, spec.Record(stage{part, b})) }
	failed := b.Error.Message != "" || b.Error.Details != ""
	if !written && !failed && b.Type != byUser && b.Tool.Name == "" {
		return nil
	}
	result := unwrapped(b.Tool.Result)
	b.Tool.RawArgs, b.Tool.Params, b.Tool.Result = unwrapped(b.Tool.RawArgs), unwrapped(b.Tool.Params), nil
	add(partText)

	s := b.Tool.input().step(b.Tool.Name, "")
	ended := b.Tool.ended() || failed
	// Others are streamed into the call, while these are worth knowing before they end.
	isUnderWay := s.Text != "" && (s.Kind == trail.Command || s.Kind == trail.Question || s.Kind == trail.Subagent)
	if b.Tool.Name != "" && (ended || isUnderWay) {
		add(partCall)
	}
	if ended && (s.Kind != "" || b.Tool.Name == "todo_write") {
		b.Tool.Result = result
		add(partResult)
	}
	if failed {
		add(partError)
	}
	return records
}

// unwrapped returns the object that a string holds as JSON, or else v.
func unwrapped(v jsontext.Value) jsontext.Value {
	if inner := jsontext.Value(jsonl.String(v)); inner.Kind() == '{' && jsonl.Decode(inner, &struct{}{}) {
		return inner
	}
	return v
}

// read records one stage of a bubble.
func (c composer) read(rec *trail.Recorder, record []byte) {
	var st stage
	jsonl.Decode(record, &st)
	b := st.Bubble
	var milli int64
	jsonl.Decode(b.Created, &milli)
	rec.ClockMilli(milli)
	rec.Clock(jsonl.String(b.Created))
	if rec.Cursor.At.IsZero() {
		rec.ClockMilli(c.Created)
	}
	switch st.Part {
	case partText:
		rec.Request(c.Tokens, c.Window)
		b.say(rec)
		if b.Tool.Name != "" {
			rec.Working()
		}
	case partCall:
		if s := b.step(rec); s.Kind != "" {
			rec.Add(s)
		}
	case partResult:
		b.finish(rec)
	case partError:
		rec.Working()
		rec.AddOnce(trail.Failure(b.Error.Title+" "+b.Error.Details, cmp.Or(b.Error.Message, b.Error.Title)))
	}
}

func (b bubble) say(rec *trail.Recorder) {
	switch {
	case b.Capability == summarizing:
		rec.Compacted("")
	case b.Type == byUser && b.Simulated && !approvesPlan(b.Text):
		rec.Injected(b.Text)
		rec.Prompted(b.Text)
	case b.Type == byUser:
		turn := trail.Step{Kind: trail.Turn, ID: b.ID, Text: strings.TrimSpace(b.Text)}
		told(rec, turn, slices.Repeat([]string{trail.Picture("")}, len(b.Images)))
	case !b.Thought:
		rec.Add(trail.Step{Kind: trail.Reply, Text: strings.TrimSpace(b.Text)})
	}
}

func (b bubble) step(rec *trail.Recorder) trail.Step {
	s := b.Tool.input().step(b.Tool.Name, rec.Session.Dir)
	s.Key = cmp.Or(s.Key, b.ID)
	return s
}
