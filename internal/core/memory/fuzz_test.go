package memory_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/memory"
)

type files map[string]string

func (f files) Read(path string) (string, bool, error) {
	text, ok := f[path]
	return text, ok, nil
}

func (f files) Below(folder string, _ int) (list []memory.File, _ error) {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if strings.HasPrefix(path, folder+"/") {
			list = append(list, memory.File{Path: path, Size: len(f[path])})
		}
	}
	return list, nil
}

func FuzzRun(f *testing.F) {
	commands := []string{"view", "create", "str_replace", "insert", "delete", "rename"}
	for i := range commands {
		f.Add(uint8(i), "/memories/a/b.md", "/memories/%2e%2e/c", "two", 1, -1)
	}
	f.Fuzz(func(t *testing.T, command uint8, one, other, text string, first, last int) {
		_, changes, _ := memory.Run(files{"/memories/a/b.md": "one\ntwo\n", "/memories/c": ""}, memory.Command{
			Command: commands[int(command)%len(commands)], Path: one, OldPath: one, NewPath: other,
			ViewRange: []int{first, last}, FileText: &text, OldStr: text, NewStr: other, InsertLine: &first, InsertText: &text,
		})
		for _, c := range changes {
			if !strings.HasPrefix(c.Path, "/memories/") || path.Clean(c.Path) != c.Path {
				t.Errorf("it changes %q", c.Path)
			}
		}
	})
}
