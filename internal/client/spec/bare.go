package spec

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Bare run of a client answers the prompt on its standard input, on standard
// output. It keeps the user's login and choice of model, and no tool can act. Every
// client takes --model after Args.
type Bare struct {
	Args  []string
	Env   []string
	Files map[string]string // to put in its working directory, which is otherwise empty

	// Read finds the reply in what it printed. It is nil if that is just the reply.
	Read func(output string) Reply
	// LimitVar is the variable that limits a reply's tokens, or "" if it has none.
	LimitVar string
}

// A Reply is what a model said to one question.
type Reply struct {
	// Text has all the parts, if a client had the model go on after a cut.
	Text string
	// Cut says that the model ran into its limit on tokens at least once.
	Cut bool
	// Failure is the client's own account of an error, if it gave one.
	Failure string
}

// Events decodes the lines of a client's output. It skips those that are not JSON of that form.
func Events[E any](output string) (events []E) {
	for line := range strings.Lines(output) {
		var event E
		if json.Unmarshal([]byte(line), &event, jsontext.AllowInvalidUTF8(true)) == nil {
			events = append(events, event)
		}
	}
	return events
}
