package agent_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/shell/added"
)

func TestEditsKnowTheLinesThatTheyAdd(t *testing.T) {
	const file, content = clienttest.Project + "/a.go", "one\n\ntwo\n"
	check := func(name, transcript string, want added.Lines) {
		steps := clienttest.Read(t, transcript).Steps()
		if got := steps[len(steps)-1].Files[0].Lines; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	whole, diff := added.Of(added.File, "", content), added.Of(added.Diff, "", content)
	patched := object{"type": "update", "structuredPatch": []object{{"lines": []string{" kept", "-gone", "+one", "+two"}}}}
	for _, tt := range []struct {
		client, tool   string
		input, details any
		want           added.Lines
	}{
		{"claude", "Write", object{"file_path": file, "content": content}, nil, whole},
		{"claude", "Write", object{"file_path": file, "content": "kept\n" + content}, patched, diff},
		{"claude", "Edit", object{"file_path": file, "old_string": "a", "new_string": "b"}, object{"userModified": true}, ""},
		{"claude", "Bash", object{"command": "cat > a.go <<'EOF'\n" + content + "EOF"}, nil, whole},
		{"claude", "Bash", object{"command": "python3 - > a.go <<'EOF'\n" + content + "EOF"}, nil, ""},
		{"codex", "apply_patch", "*** Begin Patch\n*** Add File: a.go\n+one\n+two\n*** End Patch", nil, diff},
		{"gemini", "write_file", object{"file_path": file, "content": content}, nil, whole},
		{"copilot", "create", object{"path": file, "file_text": content}, nil, whole},
		{"cursor", "Write", object{"path": file, "contents": content}, nil, whole},
		{"pi", "write", object{"path": file, "content": content}, nil, whole},
		{"pi", "edit", object{"path": file, "oldText": "a", "newText": content}, nil, added.Of(added.Strings, "", content)},
		{"vscode", "create_file", object{"filePath": file, "content": content}, nil, whole},
	} {
		s := starters[tt.client](t, t.TempDir(), clienttest.Project).User("go").Call("e", tt.tool, tt.input)
		check(tt.client+" "+tt.tool, s.Result("e", "Success", false, tt.details).Path, tt.want)
	}
	stored := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User("go")
	check("opencode", stored.Tool("write", object{"filePath": file, "content": content}, object{}).Path, whole)
}

func TestEditsHaveDeltas(t *testing.T) {
	const file = clienttest.Project + "/a.go"
	want := shell.Delta("a b", "c d")
	edit := func(path, oldName, newName string) object { return object{path: file, oldName: "a b", newName: "c d"} }
	halves := func(oldName, newName string) []object {
		return []object{{"filePath": file, oldName: "a", newName: "c"}, {"filePath": file, oldName: "b", newName: "d"}}
	}
	const patch = "*** Begin Patch\n*** Update File: a.go\n@@\n-a b\n+c d\n*** End Patch"
	for _, tt := range []struct {
		client, tool string
		input        any
	}{
		{"claude", "MultiEdit", object{"file_path": file, "edits": halves("old_string", "new_string")}},
		{"codex", "apply_patch", patch},
		{"gemini", "replace", edit("file_path", "old_string", "new_string")},
		{"copilot", "edit", edit("path", "old_str", "new_str")},
		{"copilot", "apply_patch", patch},
		{"cursor", "StrReplace", edit("path", "old_string", "new_string")},
		{"pi", "edit", edit("path", "oldText", "newText")},
		{"pi", "edit", object{"path": file, "edits": halves("oldText", "newText")}},
		{"vscode", "replace_string_in_file", edit("filePath", "oldString", "newString")},
		{"vscode", "multi_replace_string_in_file", object{"replacements": halves("oldString", "newString")}},
	} {
		s := starters[tt.client](t, t.TempDir(), clienttest.Project).User("go").Call("e", tt.tool, tt.input)
		if got := clienttest.LastDelta(t, s.Result("e", "Success", false, nil).Path); got != want {
			t.Errorf("%s, %s: got %d, want %d", tt.client, tt.tool, got, want)
		}
	}
	for _, client := range []string{"claude", "codex"} {
		s := starters[client](t, t.TempDir(), clienttest.Project).User("go").Replace("a.go", "a\nb", "c\nd")
		if got := clienttest.LastDelta(t, s.Path); got != want {
			t.Errorf("%s: got %d, want %d", client, got, want)
		}
	}
	stored := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User("go")
	stored.Tool("edit", edit("filePath", "oldString", "newString"), object{})
	if got := clienttest.LastDelta(t, stored.Path); got != want {
		t.Errorf("opencode: got %d, want %d", got, want)
	}
}
