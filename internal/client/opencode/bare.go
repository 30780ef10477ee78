package opencode

import (
	"cmp"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

const bareSettings = `"share":"disabled","agent":{"baton-bare":{"mode":"primary","permission":{"*":"deny"}}}`

func bare1(userdirs.Env) (spec.Bare, error) {
	return spec.Bare{
		Args:     []string{"run", "--pure", "--agent=baton-bare", "--title=baton", "--format=json"},
		Files:    map[string]string{"opencode.json": "{" + bareSettings + "}"},
		Read:     readBare,
		LimitVar: "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX",
	}, nil
}

// bare2 keeps only the client's own plugins, less those that add tools or start MCP servers.
func bare2(userdirs.Env) (spec.Bare, error) {
	const plugins = `"plugins":["-*","opencode.*","-opencode.tool.*","-opencode.config.mcp"]`
	return spec.Bare{
		Args:  []string{"run", "--standalone", "--agent=baton-bare", "--title=baton", "--format=json"},
		Files: map[string]string{"opencode.json": "{" + bareSettings + "," + plugins + "}"},
		Read:  readBare,
	}, nil
}

// A bareEvent is a line of the output of a bare run.
type bareEvent struct {
	Type string `json:"type"`
	Part struct {
		Text   string `json:"text"`
		Reason string `json:"reason"`
	} `json:"part"`
	Error struct {
		Message string `json:"message"` // version 2
		Data    struct {
			Message string `json:"message"` // version 1
		} `json:"data"`
	} `json:"error"`
}

func readBare(output string) (r spec.Reply) {
	for _, e := range spec.Events[bareEvent](output) {
		switch {
		case e.Type == "text":
			r.Text += e.Part.Text
		case e.Type == "step_finish" && e.Part.Reason == "length":
			r.Cut = true
		case e.Type == "error":
			r.Failure = cmp.Or(e.Error.Message, e.Error.Data.Message)
		}
	}
	return r
}
