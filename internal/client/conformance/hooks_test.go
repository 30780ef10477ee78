package conformance_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/hookcall"
	"github.com/baton/baton/internal/client/spec"
)

// replies is what baton has to say at each kind of event that a fixture must have.
var replies = map[string]spec.HookReply{
	spec.OnPrompt:     {Context: "the brief", Line: "a line"},
	spec.OnBeforeTool: {Hold: "done before"},
	spec.OnStop:       {Continue: "record first"},
}

func TestItsHooksAreUnderstoodAndAnswered(t *testing.T) {
	forEach(t, spec.Client.Connectable, func(t *testing.T, c spec.Client) {
		f := load(t, c)
		seen := map[string]bool{}
		for event, payload := range f.hooks {
			in, err := hookcall.ReadInput(bytes.NewReader(payload))
			check(t, err)
			call := hookcall.New(c.Name, event, in, f.env.Get)
			if call.Client != c.Name || call.Session != "s1" || call.Dir != f.project || call.Kind == "" {
				t.Fatalf("%s is understood as %+v", event, call)
			}
			if call.Kind == spec.OnPrompt && call.Prompt != "go on" {
				t.Errorf("%s has the prompt %q", event, call.Prompt)
			}
			if call.Kind == spec.OnBeforeTool && call.Command != "go test ./..." {
				t.Errorf("%s has the command %q", event, call.Command)
			}
			seen[call.Kind] = true

			reply := replies[call.Kind]
			if call.Mute {
				reply.Context = ""
			}
			if got := call.Answer(reply); !bytes.Equal(got, f.replies[event]) {
				t.Errorf("%s is answered with\n%swant\n%s", event, got, f.replies[event])
			}
			if got := call.Answer(spec.HookReply{}); got != nil {
				t.Errorf("%s is answered with %s when there is nothing to say", event, got)
			}
		}
		for kind := range replies {
			if !seen[kind] {
				t.Errorf("the fixture has no hook of the kind %q", kind)
			}
		}
	})
}

func TestAnyTextStaysTextInAReply(t *testing.T) {
	const text = "a \"quoted\"\nline\\ \x1b}"
	forEach(t, spec.Client.Connectable, func(t *testing.T, c spec.Client) {
		call := hookcall.New(c.Name, "PostToolUse", spec.HookInput{}, func(string) string { return "" })
		for _, reply := range []spec.HookReply{{Context: text}, {Hold: text}} {
			answer := call.Answer(reply)
			var decoded map[string]any
			check(t, json.Unmarshal(answer, &decoded))
			if !holds(decoded, text) || bytes.Count(answer, []byte("\n")) != 1 {
				t.Errorf("%+v is answered with %q", reply, answer)
			}
		}
	})
}

// holds reports whether a member of an object, at any depth, is text.
func holds(value any, text string) bool {
	members, _ := value.(map[string]any)
	for _, member := range members {
		if holds(member, text) {
			return true
		}
	}
	return value == text
}

func TestItsNamesOfEventsMeanTheSameToAllClients(t *testing.T) {
	forEach(t, spec.Client.Connectable, func(t *testing.T, c spec.Client) {
		for name, kind := range c.Hooks.EventNames {
			if got := hookcall.Kind(name); got != kind {
				t.Errorf("%s is taken for %q, not %q", name, got, kind)
			}
		}
		if slices.ContainsFunc(c.Hooks.AlsoRuns, func(name string) bool { return strings.EqualFold(name, c.Name) }) {
			t.Error("AlsoRuns lists the client itself")
		}
	})
}
