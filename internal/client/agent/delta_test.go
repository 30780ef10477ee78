package agent_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// lastDelta returns the delta of the last edit in a transcript, which is of one file.
func lastDelta(t *testing.T, path string) uint32 {
	t.Helper()
	var files []shell.Change
	for _, s := range read(t, path).Steps() {
		if s.Kind == trail.Edit {
			files = s.Files
		}
	}
	if len(files) != 1 {
		t.Fatalf("the last edit is of %v", files)
	}
	return files[0].Delta
}

func TestEditsHaveDeltas(t *testing.T) {
	const file = project + "/a.go"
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
		s := starters[tt.client](t, t.TempDir(), project).User("go").Call("e", tt.tool, tt.input)
		if got := lastDelta(t, s.Result("e", "Success", false, nil).Path); got != want {
			t.Errorf("%s, %s: got %d, want %d", tt.client, tt.tool, got, want)
		}
	}
	for _, client := range []string{"claude", "codex"} {
		s := starters[client](t, t.TempDir(), project).User("go").Replace("a.go", "a\nb", "c\nd")
		if got := lastDelta(t, s.Path); got != want {
			t.Errorf("%s: got %d, want %d", client, got, want)
		}
	}
	stored := agenttest.Opencode(t, t.TempDir(), project, "").User("go")
	stored.Tool("edit", edit("filePath", "oldString", "newString"), object{})
	if got := lastDelta(t, stored.Path); got != want {
		t.Errorf("opencode: got %d, want %d", got, want)
	}
}

func TestCodexEventsKeepTheDelta(t *testing.T) {
	s := agenttest.Codex(t, t.TempDir(), project, nil).User("go")
	s.Call("e", "apply_patch", "*** Begin Patch\n*** Update File: a.go\n@@\n-a\n+b\n*** End Patch")
	changes := object{project + "/a.go": object{"type": "update"}}
	s.Event(object{"type": "patch_apply_end", "call_id": "e", "success": true, "changes": changes})
	if got := lastDelta(t, s.Path); got != shell.Delta("a", "b") {
		t.Errorf("after an event with no diff: got %d", got)
	}

	changes = object{project + "/a.go": object{"type": "update", "unified_diff": "@@ -1 +1 @@\n-b\n+c\n"}}
	item := object{"type": "FileChange", "id": "f", "status": "completed", "changes": changes}
	s.Event(object{"type": "item_completed", "item": item})
	if got := lastDelta(t, s.Path); got != shell.Delta("b", "c") {
		t.Errorf("of an event with no call: got %d", got)
	}
}

func TestAnEditThatTheUserChangedHasNoDelta(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project).User("go")
	s.Call("e", "Edit", object{"file_path": "a.go", "old_string": "a", "new_string": "b"})
	s.Result("e", "updated", false, object{"userModified": true})
	if got := lastDelta(t, s.Path); got != 0 {
		t.Errorf("got %d", got)
	}
}
