package copilot

import (
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// bare asks for events, since only they have all the parts of a reply that was cut.
func bare(env userdirs.Env) (spec.Bare, error) {
	run := spec.Bare{
		Args: []string{
			"--silent", "--available-tools=baton-none", "--disable-builtin-mcps",
			"--no-custom-instructions", "--no-ask-user", "--no-remote-export", "--output-format=json",
		},
		Read: readBare,
	}
	if env("COPILOT_PROVIDER_BASE_URL") != "" { // GitHub's own models have a fixed limit
		run.LimitVar = "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS"
	}
	return run, nil
}

// A bareEvent is a line of the output of a bare run.
type bareEvent struct {
	Type string `json:"type"`
	Data struct {
		Delta   string `json:"deltaContent"`
		Content string `json:"content"`
		Message string `json:"message"`
	} `json:"data"`
}

// readBare has no event that names a cut. The sign of one is a turn whose streamed text never
// becomes a message, and which another turn follows.
func readBare(output string) (r spec.Reply) {
	streamed := ""
	for _, e := range spec.Events[bareEvent](output) {
		switch e.Type {
		case "assistant.turn_start":
			r.Cut = r.Cut || streamed != ""
			r.Text += streamed
			streamed = ""
		case "assistant.message_start": // a request that is tried again starts over
			streamed = ""
		case "assistant.message_delta":
			streamed += e.Data.Delta
		case "assistant.message":
			r.Text += e.Data.Content
			streamed = ""
		case "session.error":
			r.Failure = e.Data.Message
		}
	}
	return r
}
