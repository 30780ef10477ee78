package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// A played session is a transcript of Claude Code or Codex, with the hooks that its client would run.
type played struct {
	*agenttest.Transcript
	c      *checkout
	client string
	hooked bool
	heard  string // all that hooks have told it
}

// play starts a session on the branch that is checked out. source is what its first hook is told.
func (c *checkout) play(client string, hooked bool, source string) *played {
	s := &played{c: c, client: client, hooked: hooked}
	branch := strings.TrimSpace(c.run("git", "branch", "--show-current"))
	if client == "codex" {
		s.Transcript = agenttest.Codex(c, c.home, c.dir, agenttest.Object{"git": agenttest.Object{"branch": branch}})
	} else {
		s.Transcript = agenttest.Claude(c, c.home, c.dir)
		s.Common = agenttest.Object{"gitBranch": branch}
	}
	s.fire("SessionStart", agenttest.Object{"source": source})
	return s
}

// fire runs a hook. The transcript gets what it tells the agent, as the client would write it.
func (s *played) fire(event string, members agenttest.Object) {
	s.c.Helper()
	if !s.hooked {
		return
	}
	if members == nil {
		members = agenttest.Object{}
	}
	members["session_id"], members["transcript_path"] = s.ID, s.Path
	members["cwd"], members["hook_event_name"] = s.c.dir, event
	input, err := json.Marshal(members)
	s.c.must(err)
	var answer struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	if out := s.c.hook(s.client, event, string(input)); out != "" {
		s.c.must(json.Unmarshal([]byte(out), &answer))
	}
	told := answer.HookSpecificOutput.AdditionalContext
	switch {
	case told == "":
	case s.client == "codex":
		s.Item(agenttest.Object{"type": "message", "role": "developer", "content": []agenttest.Object{{"type": "input_text", "text": told}}})
	default:
		s.Record(agenttest.Object{"type": "attachment", "attachment": agenttest.Object{"type": "hook_additional_context", "content": []string{told}}})
	}
	s.heard += told
}

func (s *played) prompt(words string) *played {
	s.fire("UserPromptSubmit", agenttest.Object{"prompt": words})
	s.User(words)
	return s
}

func (s *played) edit(name string) *played {
	s.c.file(name, fmt.Sprint(s.ID, s.Lines()))
	s.Edit(name)
	s.fire("PostToolUse", agenttest.Object{"tool_name": "Edit", "tool_input": agenttest.Object{"file_path": name}})
	return s
}

// fail runs the tests of a package, of which one fails.
func (s *played) fail(pkg, test string) *played {
	s.Run("go test ./"+pkg, 1, "--- FAIL: "+test+" (0.00s)\nFAIL")
	s.fire("PostToolUse", agenttest.Object{"tool_name": "Bash", "tool_input": agenttest.Object{"command": "go test ./" + pkg}})
	return s
}

func (s *played) answer(words string) *played {
	s.Say(words)
	s.fire("Stop", nil)
	return s
}

// end ends the session. Codex runs no hook for that in time to matter.
func (s *played) end(reason string) {
	if s.client == "claude" {
		s.fire("SessionEnd", agenttest.Object{"reason": reason})
	}
}

// fork returns a new session with a copy of this one's history.
func (s *played) fork() *played {
	fork := &played{c: s.c, client: s.client, hooked: s.hooked}
	if s.client == "codex" {
		fork.Transcript = agenttest.CodexAfter(s.c, s.Transcript, s.Transcript, s.Lines(), true)
	} else {
		fork.Transcript = agenttest.ClaudeFork(s.c, s.Transcript)
	}
	fork.fire("SessionStart", agenttest.Object{"source": "fork"})
	return fork
}

// retype has the user ask for one thing, go back, and ask for another in its place.
func (s *played) retype(first, second string) *played {
	s.fire("UserPromptSubmit", agenttest.Object{"prompt": first})
	before := s.Lines()
	s.User(first)
	s.answer("Which ones?")
	if s.client == "codex" {
		s.Transcript = agenttest.CodexAfter(s.c, s.Transcript, s.Transcript, before, false)
		s.fire("SessionStart", agenttest.Object{"source": "resume"})
		return s.prompt(second)
	}
	s.fire("UserPromptSubmit", agenttest.Object{"prompt": second})
	s.Message("user", second, agenttest.Object{"parentUuid": fmt.Sprint("u", before)})
	return s
}

// carryOutPlan has Claude Code propose a plan, and returns the session that it starts once the user has approved it.
func (s *played) carryOutPlan(plan string) *played {
	s.Call("plan", "ExitPlanMode", agenttest.Object{"plan": plan})
	s.Result("plan", "The user doesn't want to proceed with this tool use. The tool use was rejected.", true, nil)
	s.User("[Request interrupted by user for tool use]")
	s.end("clear")
	next := s.c.play("claude", s.hooked, "clear")
	order := "Implement the following plan:\n\n" + plan + "\n\nIf you need specific details from before exiting plan mode, " +
		"read the full transcript at: " + s.Path
	next.Message("user", order, agenttest.Object{"planContent": plan, "origin": agenttest.Object{"kind": "auto-continuation"}})
	return next
}

// shell returns the checkout as the session's own commands have it.
func (s *played) shell() checkout {
	if s.client == "codex" {
		return s.c.as("CODEX_THREAD_ID=" + s.ID)
	}
	return s.c.as("CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+s.ID)
}

// getBrief calls that tool of baton's MCP server, and returns the text of its result.
func (s *played) getBrief() string {
	s.c.Helper()
	server := s.shell().command("baton", "mcp")
	server.Stderr = os.Stderr
	name := map[string]string{"claude": "claude-code", "codex": "codex-mcp-client"}[s.client]
	client := sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, nil)
	connection, err := client.Connect(s.c.Context(), &sdk.CommandTransport{Command: server}, nil)
	s.c.must(err)
	defer func() { _ = connection.Close() }()
	result, err := connection.CallTool(s.c.Context(), &sdk.CallToolParams{Name: "get_brief", Arguments: map[string]any{}})
	s.c.must(err)
	return result.Content[0].(*sdk.TextContent).Text
}

// expect checks that a text has each phrase, and none of those that start with "!".
func (c *checkout) expect(what, text string, phrases ...string) {
	c.Helper()
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			c.Fatalf("%q present: %v, in %s:\n%s", phrase, absent, what, text)
		}
	}
}
