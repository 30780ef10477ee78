package hook

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/ops/view"
)

const maxInput = 64 << 20

// An input is what any client gives a hook. Names match in snake and camel case.
type input struct {
	SessionID      string   `json:"session_id"`
	ConversationID string   `json:"conversation_id"`
	Cwd            string   `json:"cwd"`
	WorkspaceRoots []string `json:"workspace_roots"`
	TranscriptPath string   `json:"transcript_path"`
	AgentID        string   `json:"agent_id"`
	ParentAgentID  string   `json:"parent_agent_id"`

	HookEventName string         `json:"hook_event_name"`
	CursorVersion string         `json:"cursor_version"`
	Timestamp     jsontext.Value `json:"timestamp"`

	Source         string `json:"source"`
	Trigger        string `json:"trigger"`
	Prompt         string `json:"prompt"`
	InitialPrompt  string `json:"initial_prompt"`
	StopHookActive bool   `json:"stop_hook_active"`
	LoopCount      int    `json:"loop_count"`
	Status         string `json:"status"`

	ToolName  string         `json:"tool_name"`
	ToolInput jsontext.Value `json:"tool_input"`
	ToolArgs  jsontext.Value `json:"tool_args"`

	ContextWindow struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`
	RateLimits map[string]struct {
		Used   float64 `json:"used_percentage"`
		Resets int64   `json:"resets_at"`
	} `json:"rate_limits"`
}

// decode leaves a member zero if it has another type than expected.
func decode(data []byte, v any) bool {
	err := json.Unmarshal(data, v, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
		jsonv1.ReportErrorsWithLegacySemantics(true), jsonv1.MatchCaseSensitiveDelimiter(false))
	_, mistyped := errors.AsType[*jsonv1.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// readInput reads one value, and does not wait for the client to close the pipe.
func readInput(r io.Reader) (in input, err error) {
	r = transform.NewReader(io.LimitReader(r, maxInput), unicode.BOMOverride(transform.Nop))
	data, err := jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)).ReadValue()
	switch {
	case errors.Is(err, io.EOF):
		return in, errors.New("its input is empty")
	case err != nil || data.Kind() != '{' || jsonl.TooDeep(data) || !decode(data, &in):
		return input{}, errors.New("its input is not one JSON object of at most 64 MiB")
	}
	return in, nil
}

// session is the parent's, for a client that gives a subagent an id of its own.
func (in input) session() string { return cmp.Or(in.ParentAgentID, in.SessionID, in.ConversationID) }

// dir prefers the client's word to the process's own folder, which for a hook that
// is installed for the user may be the client's.
func (in input) dir() string {
	for _, dir := range append([]string{in.Cwd}, in.WorkspaceRoots...) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return ""
}

func (in input) usage() view.Usage {
	u := view.Usage{Window: in.ContextWindow.Size}
	for _, limit := range in.RateLimits {
		if limit.Used > u.Plan {
			if u.Plan, u.Resets = limit.Used, (time.Time{}); limit.Resets > 0 && limit.Resets < 1<<36 {
				u.Resets = time.Unix(limit.Resets, 0)
			}
		}
	}
	return u
}

// call returns what a tool runs, or which files it changes. Tools are told by the
// words in their names, which each client spells its own way.
func (in input) call() (command string, files []string) {
	var args struct {
		Command      jsontext.Value `json:"command"`
		Cmd          string         `json:"cmd"`
		FilePath     string         `json:"file_path"`
		Path         string         `json:"path"`
		NotebookPath string         `json:"notebook_path"`
		Input        string         `json:"input"`
		PatchText    string         `json:"patch_text"`
		Replacements []struct {
			FilePath string `json:"file_path"`
		} `json:"replacements"`
	}
	raw, text := append(bytes.Clone(in.ToolInput), in.ToolArgs...), ""
	if decode(raw, &text); text != "" { // the arguments as a string of JSON, or a bare patch
		raw = []byte(text)
	}
	decode(raw, &args)
	var argv []string
	if decode(args.Command, &command); command == "" && decode(args.Command, &argv) {
		command = shell.Line(argv...)
	}
	name := strings.ToLower(in.ToolName)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case strings.HasPrefix(name, "mcp"), has("todo"), command == "view":
	case has("patch"):
		for _, c := range shell.PatchChanges(cmp.Or(command, args.Input, args.PatchText, text), ".") {
			files = append(files, c.Path)
		}
	case has("bash", "shell", "terminal", "exec"):
		return cmp.Or(command, args.Cmd), nil
	case has("edit", "write", "replace", "create", "delete"):
		files = []string{cmp.Or(args.FilePath, args.Path, args.NotebookPath)}
		for _, r := range args.Replacements {
			files = append(files, r.FilePath)
		}
	}
	return "", files
}
