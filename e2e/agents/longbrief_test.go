//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// A brief that is too long for an argument is in a file, as every brief is on Windows. The work is in a
// linked worktree, so that the ledger is outside the folder that the client may read.
func TestPassLetsAClientReadABriefFromItsFile(t *testing.T) {
	for client, read := range map[string]func(path string) reply{
		"claude": func(path string) reply { return reply{tool: "Read", input: object{"file_path": path, "limit": 50}} },
		"gemini": func(path string) reply {
			return reply{tool: "read_file", input: object{"file_path": path, "end_line": 50}}
		},
	} {
		t.Run(client, func(t *testing.T) {
			w := newShop(t)
			w.run("git", "worktree", "add", "--quiet", "../linked")
			w.repo = filepath.Join(filepath.Dir(w.repo), "linked")
			setUpClients(w)
			session := agenttest.Claude(t, w.home, w.repo).User(firstPrompt)
			for i := range 150 {
				session.Say("Done.").User(strings.Repeat(fmt.Sprintf("Rate %d applies in another region of the shop. ", i), 20))
			}

			const answer = "I have read the file."
			named := regexp.MustCompile(`your brief is in (.+); read all`)
			w.model.answer = func(req request) reply {
				path := named.FindStringSubmatch(req.text("user"))
				if path == nil || req.text("tool") != "" {
					return reply{text: answer}
				}
				return read(path[1])
			}
			term := w.open("baton", "pass", w.install(client), "--budget", "100000")
			term.expect(answer)
			requests := w.model.received()
			last := requests[len(requests)-1]
			if got := last.text("tool"); !strings.Contains(got, heading) {
				t.Fatalf("the client read:\n%.1000s", got)
			}
			if status, _ := w.try("git", "status", "--porcelain"); status != "" {
				t.Errorf("git would commit:\n%s", status)
			}
			term.quit()
			path := named.FindStringSubmatch(last.text("user"))[1]
			if _, err := os.Stat(filepath.Dir(path)); err == nil {
				t.Errorf("%s is left", path)
			}
		})
	}
}
