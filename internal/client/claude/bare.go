package claude

import (
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// bare does without the client's own --bare, which would refuse a subscription's login.
// It asks for events, since after a cut the plain output has only the last part of the reply.
func bare(userdirs.Env) (spec.Bare, error) {
	return spec.Bare{
		Args: []string{
			"--print", "--safe-mode", "--tools=", "--strict-mcp-config",
			"--disable-slash-commands", "--no-session-persistence", "--output-format=stream-json", "--verbose",
		},
		Read:     readBare,
		LimitVar: "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
	}, nil
}

// A bareEvent is a line of the output of a bare run.
type bareEvent struct {
	Type    string `json:"type"`
	Error   string `json:"error"` // set if the client wrote the message itself
	IsError bool   `json:"is_error"`
	Result  string `json:"result"`
	Message struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"message"`
}

func (e bareEvent) text() (all string) {
	for _, block := range e.Message.Content {
		all += block.Text
	}
	return all
}

func readBare(output string) (r spec.Reply) {
	for _, e := range spec.Events[bareEvent](output) {
		switch {
		case e.Error == "max_output_tokens", e.Type == "user" && strings.HasPrefix(e.text(), "Output token limit hit"):
			r.Cut = true
		case e.Type == "assistant" && e.Error == "":
			r.Text += e.text()
		case e.Type == "result" && e.IsError:
			r.Failure = e.Result
		}
	}
	return r
}
