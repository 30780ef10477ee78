package agent_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/shell"
)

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
