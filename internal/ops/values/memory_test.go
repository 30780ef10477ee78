package values_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/values"
	"github.com/baton/baton/internal/ops/view"
)

// memory returns the reply to a command, after "! " if it is an error.
func memory(p *opstest.Project, command string) string {
	p.Helper()
	var c values.MemoryCommand
	p.Must(json.Unmarshal([]byte(command), &c))
	reply, err := values.Memory(p.Context(), p.Open(txn.Options{}), c)
	if p.Must(err); reply.IsError {
		return "! " + reply.Content
	}
	return reply.Content
}

func TestTheMemoryToolsReplies(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	const (
		listing = "Here're the files and directories up to 2 levels deep in /memories, excluding hidden items and node_modules:\n"
		content = "Here's the content of /memories/a with line numbers:\n"
	)
	for _, step := range [][2]string{
		{`"view", "path": "/memories"`, listing + "0B\t/memories"},
		{`"view", "path": "/memories/a"`, "! The path /memories/a does not exist. Please provide a valid path."},
		{`"create", "path": "/memories/a"`, "! Error: The `file_text` parameter is missing or empty"},
		{`"create", "path": "/memories//a", "file_text": " one\r\ntwo\ntwo two\n"`, "File created successfully at: /memories/a"},
		{`"create", "path": "/memories/a", "file_text": ""`, "! Error: File /memories/a already exists"},
		{`"create", "path": "/memories/a/b", "file_text": ""`, "! Error: The path /memories/a is a file, so nothing can be put inside it"},
		{`"view", "path": "/memories/a"`, content + "     1\t one\r\n     2\ttwo\n     3\ttwo two\n     4\t"},
		{`"view", "path": "/memories/a", "view_range": [2, 2]`, content + "     2\ttwo"},
		{`"view", "path": "/memories/a", "view_range": [3, -1]`, content + "     3\ttwo two\n     4\t"},
		{`"view", "path": "/memories/a", "view_range": [9, 12]`, "! Error: Invalid `view_range` parameter: [9, 12]. It should be a first and a last line within the file: [1, 4]"},
		{`"str_replace", "path": "/memories/a", "old_str": "two", "new_str": "2"`, "! No replacement was performed. Multiple occurrences of old_str `two` in lines: 2, 3. Please ensure it is unique"},
		{`"str_replace", "path": "/memories/a", "old_str": "six", "new_str": "6"`, "! No replacement was performed, old_str `six` did not appear verbatim in /memories/a."},
		{`"str_replace", "path": "/memories", "old_str": "six"`, "! Error: The path /memories does not exist. Please provide a valid path."},
		{`"str_replace", "path": "/memories/a", "old_str": " one\r", "new_str": "$1"`, "The memory file has been edited. Here is the snippet showing the change (with line numbers):\n     1\t$1\n     2\ttwo\n     3\ttwo two"},
		{`"insert", "path": "/memories/a", "insert_line": 5, "insert_text": "x"`, "! Error: Invalid `insert_line` parameter: 5. It should be within the range of lines of the file: [0, 4]"},
		{`"insert", "path": "/memories/a", "insert_text": "x"`, "! Error: The `insert_line` parameter is missing or empty"},
		{`"insert", "path": "/memories/a", "insert_line": 0, "insert_text": "top\n"`, "The file /memories/a has been edited."},
		{`"view", "path": "/memories/a", "view_range": [1, 2]`, content + "     1\ttop\n     2\t$1"},
		{`"create", "path": "/memories/d/e/f", "file_text": "` + strings.Repeat("x", 5632) + `"`, "File created successfully at: /memories/d/e/f"},
		{`"create", "path": "/memories/d/.hidden", "file_text": ""`, "File created successfully at: /memories/d/.hidden"},
		{`"create", "path": "/memories/d2", "file_text": ""`, "File created successfully at: /memories/d2"},
		{`"rename", "old_path": "/memories/d", "new_path": "/memories/a"`, "! Error: The destination /memories/a already exists"},
		{`"rename", "old_path": "/memories/d", "new_path": "/memories/d/e/g"`, "! Error: The directory /memories/d cannot be moved into itself"},
		{`"rename", "old_path": "/memories/d/", "new_path": "/memories/g"`, "Successfully renamed /memories/d to /memories/g"},
		{`"view", "path": "/memories/"`, listing + "5.5K\t/memories\n19B\t/memories/a\n0B\t/memories/d2\n5.5K\t/memories/g/\n5.5K\t/memories/g/e/"},
		{`"delete", "path": "/memories"`, "! Error: The directory /memories itself cannot be deleted"},
		{`"delete", "path": "/memories/d"`, "! Error: The path /memories/d does not exist"},
		{`"delete", "path": "/memories/g"`, "Successfully deleted /memories/g"},
		{`"view", "path": "/memories"`, listing + "19B\t/memories\n19B\t/memories/a\n0B\t/memories/d2"},
		{`"list", "path": "/memories"`, `! Error: Unknown command "list". Use view, create, str_replace, insert, delete or rename.`},
	} {
		if got := memory(p, `{"command": `+step[0]+`}`); got != step[1] {
			t.Errorf("%.120s\ngave %q\nwant %q", step[0], got, step[1])
		}
	}
	p.ExpectSound()
}

func TestMemoryPathsStayInTheirFolder(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	memory(p, `{"command": "create", "path": "/memories/a", "file_text": "x"}`)
	for _, path := range []string{
		"", "/", "a", "memories/b", "/memoriesb", "/memories/../b", "/memories/x/../b", `/memories/..\\b`,
		"/memories/%2e%2e/b", "/memories/%252E%252E%252Fb", `/memories/b\n`, `/memories/b\u0000`, "/memories/" + someToken,
	} {
		for _, form := range []string{`"create", "file_text": "x", "path"`, `"view", "path"`, `"rename", "old_path": "/memories/a", "new_path"`} {
			p.Expect(memory(p, `{"command": `+form+`: "`+path+`"}`), "Error: ", "!does not exist", "!"+someToken)
		}
	}
	if all := opstest.Must(query.Log(t.Context(), p.Person(), view.Filter{Kind: "value", All: true})); len(all) != 1 {
		t.Errorf("the versions are %+v", all)
	}
}

func TestConcurrentEditsOfAMemoryFileAreAllKept(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	memory(p, `{"command": "create", "path": "/memories/a", "file_text": "end"}`)
	var wg sync.WaitGroup
	var lines []string
	for i := range 16 {
		line := fmt.Sprintf("writer %d.", i)
		lines = append(lines, line)
		wg.Go(func() {
			memory(p, `{"command": "insert", "path": "/memories/a", "insert_line": 0, "insert_text": "`+line+`"}`)
		})
	}
	wg.Wait()
	p.Expect(memory(p, `{"command": "view", "path": "/memories/a"}`), lines...)
}
