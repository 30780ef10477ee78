package shell_test

import (
	"slices"
	"testing"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/shell/added"
)

func TestDeltasCancelWhateverTheContext(t *testing.T) {
	var file shell.Change
	file.Replace("pool := New(10)\nreturn pool", "pool := New(50) // größer\nreturn pool")
	if file.Delta == 0 || file.Delta >= shell.DeltaModulus {
		t.Fatalf("an edit has delta %d", file.Delta)
	}
	file.Replace("New(50)", "New(10)")
	if file.Delta == 0 {
		t.Fatal("half of the edit still stands, and the delta is 0")
	}
	file.Replace("\t) // größer\r\n", ")\n")
	if file.Delta != 0 {
		t.Errorf("the file is as it was, and the delta is %d", file.Delta)
	}
}

func TestDeltaTellsTextsApart(t *testing.T) {
	for removed, added := range map[string]string{
		"a < b": "a > b", "a1 b2": "a2 b1", "ab": "a b", "x": "x x", "é": "è", "\xff": "\xfe",
	} {
		if shell.Delta(removed, added) == 0 {
			t.Errorf("%q and %q have the same words", removed, added)
		}
	}
}

func TestDeltaDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { shell.Delta("func a(b int) {}", "größer, kleiner") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestDeltasOfPatches(t *testing.T) {
	const patch = `*** Begin Patch
*** Update File: a.go
@@ func main() {
 context
-old
+new
*** End of File
*** Add File: b.go
+whole
*** Update File: c.go
*** Move to: d.go
@@
-x
+y
*** End Patch
- not of the patch`
	want := []shell.Change{
		{Path: "/p/a.go", Delta: shell.Delta("old", "new"), Lines: added.InHunks("+new")},
		{Path: "/p/b.go", Created: true, Lines: added.InHunks("+whole")},
		{Path: "/p/c.go", Removed: true},
		{Path: "/p/d.go", Lines: added.InHunks("+y")},
	}
	if got := shell.PatchChanges(patch, "/p"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	const diff = "--- a/a.sql\n+++ b/a.sql\n@@ -1,2 +1,2 @@\n context\n--- old\n+new\n\\ No newline at end of file\n"
	if got, want := shell.DiffDelta(diff), shell.Delta("-- old", "new"); got != want {
		t.Errorf("a unified diff has delta %d, want %d", got, want)
	}
}
