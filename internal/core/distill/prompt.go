package distill

import (
	_ "embed" // for the prompt
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// System is the instructions that go with every chunk.
//
//go:embed prompt.md
var System string

// Reminder follows the prompt when a reply could not be read.
const Reminder = "\nYour last answer was not complete, valid JSON. " +
	"Answer with only the JSON object, and keep it short.\n"

// Prompt returns the request for c. It lists the first of the recorded entries
// that fit in room bytes, so that the model can say which were taken back.
func (c Chunk) Prompt(recorded []ledger.Record, room int) string {
	var b strings.Builder
	b.WriteString("Already recorded:\n")
	for _, r := range recorded {
		line := jsonLine(map[string]string{"id": r.Ref, "kind": string(r.Kind), "text": text.Head(r.Entry.Text, 200)})
		room -= len(line)
		if room < 0 {
			break
		}
		b.WriteString(line)
	}
	b.WriteString("\nThe record, oldest first:\n")
	for i, p := range c {
		b.WriteString(p.line(i + 1))
	}
	return b.String()
}

func jsonLine(v any) string {
	data, _ := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // it is plain data
	return string(data) + "\n"
}
