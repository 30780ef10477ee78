package hookcall_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestAnEditorsPathOnWindowsNamesTheFolder(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if runtime.GOOS != "windows" { // where a drive is a folder like any other
		t.Chdir(dir)
		dir = "C:/Users/me/shop"
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	root := "/" + strings.ToLower(dir[:1]) + dir[1:]
	got := call(t, "cursor", "postToolUse", `{"conversation_id":"s","workspace_roots":["`+root+`"],`+
		`"transcript_path":"`+root+`/s.jsonl","tool_name":"Write","tool_input":{"file_path":"`+root+`/a.go"}}`)
	if got.Dir != dir || got.Transcript != dir+"/s.jsonl" || !slices.Equal(got.Files, []string{dir + "/a.go"}) {
		t.Errorf("%+v", got)
	}
}
