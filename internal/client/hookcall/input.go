package hookcall

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
)

const maxInput = 64 << 20

// decode leaves a member zero if it has another type than expected.
func decode(data []byte, v any) bool {
	err := json.Unmarshal(data, v,
		json.MatchCaseInsensitiveNames(true),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
		jsonl.Bounded(data),
		jsonv1.ReportErrorsWithLegacySemantics(true),
		jsonv1.MatchCaseSensitiveDelimiter(false),
	)
	_, mistyped := errors.AsType[*jsonv1.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// ReadInput reads one JSON object, and does not wait for the client to close the pipe.
func ReadInput(r io.Reader) (spec.HookInput, error) {
	r = transform.NewReader(io.LimitReader(r, maxInput), unicode.BOMOverride(transform.Nop))
	data, err := jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)).ReadValue()
	if errors.Is(err, io.EOF) {
		return spec.HookInput{}, errors.New("its input is empty")
	}
	var in spec.HookInput
	if err != nil || data.Kind() != '{' || jsonl.TooDeep(data) || !decode(data, &in) {
		return spec.HookInput{}, errors.New("its input is not one JSON object of at most 64 MiB")
	}
	if in.Prompt == "" && in.HookEventName == "UserPromptSubmit" {
		in.Prompt = promptInParts(data)
	}
	if in.ErrorContext != "" { // then the error is an object
		var nested struct{ Error struct{ Message string } }
		decode(data, &nested)
		in.Error = cmp.Or(in.Error, nested.Error.Message)
	}
	return in, nil
}

// promptInParts returns the text of a prompt that is given as a list of parts.
func promptInParts(data []byte) string {
	var in struct {
		Prompt []struct{ Text string }
	}
	decode(data, &in)
	var texts []string
	for _, part := range in.Prompt {
		texts = append(texts, part.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// toolArgs is the union of the arguments of the tools that run commands or change files.
type toolArgs struct {
	Command      jsontext.Value `json:"command"` // a line, or an argv
	Cmd          string         `json:"cmd"`
	Workdir      string         `json:"workdir"`
	DirPath      string         `json:"dir_path"`
	Cwd          string         `json:"cwd"`
	FilePath     string         `json:"file_path"`
	Path         string         `json:"path"`
	NotebookPath string         `json:"notebook_path"`
	Input        string         `json:"input"`
	PatchText    string         `json:"patch_text"`
	Replacements []struct {
		FilePath string `json:"file_path"`
	} `json:"replacements"`
}

func (a toolArgs) commandLine() string {
	var line string
	decode(a.Command, &line)
	var argv []string
	if line == "" && decode(a.Command, &argv) {
		return shell.Line(argv...)
	}
	return line
}

// toolUse returns what a tool runs and where, or which files it changes. Tools are told by the
// words in their names, which each client spells its own way.
func toolUse(in spec.HookInput) (command, dir string, files []string) {
	raw := slices.Concat(in.ToolInput, in.ToolArgs)
	var text string // the arguments as a string of JSON, or a bare patch
	decode(raw, &text)
	if text != "" {
		raw = []byte(text)
	}
	var args toolArgs
	decode(raw, &args)
	command = args.commandLine()

	name := strings.ToLower(in.ToolName)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case strings.HasPrefix(name, "mcp"), has("todo"), command == "view":
		return "", "", nil
	case has("patch"):
		for _, c := range shell.PatchChanges(cmp.Or(command, args.Input, args.PatchText, text), ".") {
			files = append(files, c.Path)
		}
	case has("bash", "shell", "terminal", "exec"):
		return cmp.Or(command, args.Cmd), cmp.Or(args.Workdir, args.DirPath, args.Cwd), nil
	case has("edit", "write", "replace", "create", "delete"):
		files = []string{cmp.Or(args.FilePath, args.Path, args.NotebookPath)}
		for _, r := range args.Replacements {
			files = append(files, r.FilePath)
		}
	}
	return "", "", files
}
