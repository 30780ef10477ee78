package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/explain"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

// A shop is a project with a clock, which each commit and each record of a session moves on.
type shop struct {
	*opstest.Project
	now time.Time
}

const (
	byHand  = "const table = \"orders_by_customer_and_date\"\n"
	cursor  = "rows := db.Query(afterCursor, cursor.CreatedAt, pageSize)\n"
	idiom   = "if err := rows.Err(); err != nil {\n"
	retries = "backoff := exponential(time.Second, maxRetries)\n"
)

func newShop(t *testing.T) *shop {
	s := &shop{Project: opstest.NewProject(t), now: time.Now().Add(-24 * time.Hour)}
	s.File("a.go", byHand)
	s.git("add -A", "commit -q --amend --reset-author -m Begin")
	return s
}

func (s *shop) tick() time.Time {
	s.now = s.now.Add(time.Minute)
	return s.now
}

func (s *shop) git(commands ...string) {
	s.Helper()
	for _, command := range commands {
		date := fmt.Sprintf("'%d +0000'", s.tick().Unix())
		s.Sh("GIT_AUTHOR_DATE=" + date + " GIT_COMMITTER_DATE=" + date + " git " + command)
	}
}

func (s *shop) codex() *agenttest.Transcript {
	return agenttest.CodexAt(s, s.Home, s.Dir, s.tick(), nil)
}

// at moves a session to the present.
func (s *shop) at(session *agenttest.Transcript) *agenttest.Transcript {
	session.Now = s.tick()
	return session
}

func (s *shop) appendTo(file, text string) {
	old, _ := os.ReadFile(filepath.Join(s.Dir, file))
	s.File(file, string(old)+text)
}

// adds has a session append to a file, when asked.
func (s *shop) adds(session *agenttest.Transcript, request, file, text string) *agenttest.Transcript {
	s.appendTo(file, text)
	s.at(session).User(request)
	return s.at(session).Replace(file, "", strings.TrimSuffix(text, "\n"))
}

func (s *shop) why(where string) []view.Entry {
	s.Helper()
	list, err := explain.Why(s.Context(), s.Person(), where, view.Filter{})
	s.Must(err)
	return list
}

func (s *shop) expect(where string, phrases ...string) {
	s.Helper()
	s.Expect(render.List(s.why(where)), phrases...)
}

const nobody = "not traced to any session"

func TestEachLineIsTiedToItsSessionWhateverBecomesOfTheCommit(t *testing.T) {
	s := newShop(t)
	s.git("checkout -qb topic")
	claude := s.adds(s.Claude(), "page 2 of the orders is slow", "a.go", cursor)
	s.at(claude).Say("It is done.\n\n`afterCursor` spares the rows that OFFSET read.\n\nThe weather is fine.")
	s.appendTo("a.go", "log.Print(\"a person typed this between two sessions\")\n")
	s.adds(s.codex(), "retry when the database is busy", "a.go", retries)
	check := func(file, commit string) {
		t.Helper()
		s.expect(file+":2", "  written by claude", claude.ID, commit,
			"page 2 of the orders", "spares the rows", "!weather", "!retry")
		s.expect(file+":3", nobody, commit, "!claude", "!codex")
		s.expect(file+":4:7", "  written by codex", commit, "retry when", "!page 2")
		s.expect(file+":1", nobody, "Begin")
	}
	check("a.go", "not committed")
	s.git("commit -qam 'By hand'")
	check("a.go", "By hand")
	s.git("commit -q --amend -m Amended", "checkout -q main")
	s.File("a.go", strings.Replace(byHand, "const ", "const\t", 1))
	s.git("commit -qam Meanwhile", "checkout -q topic", "rebase -q -X theirs main")
	check("a.go", "Amended")
	s.git("checkout -q main", "merge -q --squash topic", "commit -qm Squashed", "mv a.go 'b:1.go'")
	check("b:1.go", "Squashed")
	s.git("commit -qm Renamed")
	s.Must(os.Remove(claude.Path))
	check("b:1.go", "(in a.go)")
	s.expect("b:1.go:1-4", "b:1.go:1  not", "b:1.go:2  written", "b:1.go:3  not", "b:1.go:4  written")
}

func TestAPersonsLineIsNeverCertainlyAnAgents(t *testing.T) {
	for name, tt := range map[string]struct {
		play        func(s *shop)
		where, want string
	}{
		"changed in one word": {func(s *shop) {
			s.adds(s.Claude(), "do the paging", "a.go", cursor)
			s.File("a.go", byHand+strings.Replace(cursor, "pageSize", "50", 1))
		}, "a.go:2", nobody},
		"changed in the middle of the agent's": {func(s *shop) {
			s.adds(s.Claude(), "do the paging", "a.go", cursor+"limit := 30\n"+retries)
			s.File("a.go", byHand+cursor+"limit := 35\n"+retries)
		}, "a.go:3", "changed since"},
		"quoted as context": {func(s *shop) {
			s.appendTo("a.go", cursor+retries)
			s.at(s.Claude()).User("add retries").Replace("a.go", cursor, cursor+retries)
		}, "a.go:2", nobody},
		"kept when the file was written whole": {func(s *shop) {
			s.appendTo("a.go", cursor)
			write := agenttest.Object{"file_path": filepath.Join(s.Dir, "a.go"), "content": byHand + cursor}
			s.at(s.Claude()).User("tidy up").Call("w", "Write", write).Result("w", "updated", false, nil)
		}, "a.go:2", "may have been there before"},
		"committed before the agent wrote the same": {func(s *shop) {
			s.at(s.Claude()).User("name the table").Replace("a.go", "", byHand)
		}, "a.go:1", nobody},
		"copied from the agent's": {func(s *shop) {
			s.adds(s.Claude(), "do the paging", "a.go", cursor)
			s.git("commit -qam Paging")
			s.appendTo("a.go", retries+cursor)
		}, "a.go:4", nobody},
		"typed again long after": {func(s *shop) {
			s.adds(s.Claude(), "do the paging", "a.go", cursor)
			s.git("commit -qam Paging", "revert --no-edit HEAD")
			s.appendTo("a.go", cursor)
		}, "a.go:2", nobody},
		"moved by the agent": {func(s *shop) {
			s.appendTo("a.go", cursor+retries)
			s.git("commit -qam Mine")
			s.File("a.go", byHand)
			s.adds(s.Claude(), "split the file", "b.go", cursor+retries)
			s.git("add -A", "commit -qm Split")
		}, "b.go:1", "Mine (in a.go)"},
		"refused to the agent": {func(s *shop) {
			edit := agenttest.Object{"file_path": filepath.Join(s.Dir, "a.go"), "new_string": cursor}
			s.at(s.Claude()).User("do the paging").Call("e", "Edit", edit).Result("e", "no such string", true, nil)
			s.appendTo("a.go", cursor)
		}, "a.go:2", nobody},
		"an idiom that was also in an edit which was given up": {func(s *shop) {
			s.at(s.Claude()).User("do the paging").Replace("a.go", "", cursor+idiom+retries)
			s.appendTo("a.go", idiom)
		}, "a.go:2", "author unknown"},
		"as common as one of the agent's": {func(s *shop) {
			s.adds(s.Claude(), "do the paging", "a.go", cursor+"return err\n")
			s.appendTo("a.go", retries+"return err\n")
		}, "a.go:5", nobody},
		"in a file that the agent renamed": {func(s *shop) {
			s.at(s.Claude()).User("rename it").Run("mv a.go b.go", 0, "")
			s.Sh("mv a.go b.go")
		}, "b.go:1", "Begin (in a.go)"},
		"in a command that the user gave": {func(s *shop) {
			s.at(s.Claude()).User("<bash-input>echo '" + strings.TrimSpace(cursor) + "' >> a.go</bash-input>")
			s.appendTo("a.go", cursor)
		}, "a.go:2", nobody},
		"in a file that a command changed": {func(s *shop) {
			s.at(s.Claude()).User("rename it").Run("sed -i s/a/b/ a.go", 0, "")
			s.appendTo("a.go", cursor)
		}, "a.go:2", "only its time and its file fit"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			tt.play(s)
			s.expect(tt.where, tt.want, "!  written by")
		})
	}
}

func TestAnAgentsLineIsFound(t *testing.T) {
	for name, tt := range map[string]struct {
		play        func(s *shop)
		where, want string
	}{
		"in an untracked file": {func(s *shop) {
			s.adds(s.Claude(), "the request", "new/b.go", cursor)
		}, "new/b.go:1:", "  written by"},
		"outside git": {func(s *shop) {
			s.Must(os.RemoveAll(filepath.Join(s.Dir, ".git")))
			s.adds(s.Claude(), "the request", "a.go", cursor)
		}, "a.go:2", "  written by"},
		"once an editor has saved it otherwise": {func(s *shop) {
			s.adds(s.Claude(), "the request", "b.go", cursor+retries)
			s.File("b.go", "\uFEFF\t"+strings.ReplaceAll(cursor+retries, "\n", ";\r\n"))
		}, "b.go:1-2", "b.go:1-2  written by"},
		"after the agent renamed the file": {func(s *shop) {
			s.at(s.adds(s.Claude(), "the request", "b.go", cursor)).User("and rename it").Run("mv b.go c.go", 0, "")
			s.Sh("mv b.go c.go")
		}, "c.go:1", "  written by"},
		"after a person renamed the file, unknown to git": {func(s *shop) {
			s.adds(s.Claude(), "the request", "a.go", cursor)
			s.git("commit -qam Paging")
			s.Sh("mv a.go b.go")
		}, "b.go:2", "Paging (in a.go)"},
		"in such a file, after the renaming": {func(s *shop) {
			s.Sh("mv a.go b.go")
			s.adds(s.Claude(), "the request", "b.go", cursor)
		}, "b.go:2", "  written by"},
		"if a here-document appended it": {func(s *shop) {
			s.at(s.codex()).User("the request").Run("cat >> a.go <<'EOF'\n"+cursor+"EOF", 0, "")
			s.appendTo("a.go", cursor)
		}, "a.go:2", "  written by codex"},
		"if echo appended it": {func(s *shop) {
			s.at(s.Claude()).User("the request").Run("echo 'dist/' >> .gitignore", 0, "")
			s.appendTo(".gitignore", "dist/\n")
		}, ".gitignore:1", "  written by"},
		"if a subagent wrote it": {func(s *shop) {
			session := s.at(s.Claude()).User("the request")
			s.at(session).Call("t", "Task", agenttest.Object{"description": "Page", "prompt": "Page by a cursor"})
			sub := s.at(s.Claude())
			sub.Path = filepath.Join(strings.TrimSuffix(session.Path, ".jsonl"), "subagents", "agent-a1.jsonl")
			sub.Common = agenttest.Object{"isSidechain": true, "sessionId": session.ID}
			s.adds(sub, "Page by a cursor", "a.go", cursor)
			s.at(session).Result("t", "Done.", false, nil)
		}, "a.go:2", "written by a subagent of claude"},
		"after a formatter's commit": {func(s *shop) {
			s.adds(s.Claude(), "the request", "a.go", "const order = 'created_at descending'\n")
			s.git("commit -qam Order")
			s.File("a.go", byHand+"const order = \"created_at descending\";\n")
			s.git("commit -qam Format")
		}, "a.go:2", "  written by"},
		"as a lead, once a formatter has wrapped it": {func(s *shop) {
			s.adds(s.Claude(), "the request", "a.go", cursor+"send(first, second)\n"+retries)
			s.File("a.go", byHand+cursor+"send(\n\tfirst,\n\tsecond,\n)\n"+retries)
		}, "a.go:4", "claude wrote lines beside"},
		"where git checks out CRLF": {func(s *shop) {
			s.git("config core.autocrlf true")
			s.adds(s.Claude(), "the request", "a.go", cursor)
			s.git("commit -qam Paging")
			s.Sh("rm a.go; git checkout -q a.go; grep -q \"$(printf '\\r')\" a.go")
		}, "a.go:2", "Paging"},
		"after a person moved it": {func(s *shop) {
			s.adds(s.Claude(), "the request", "a.go", cursor+retries)
			s.git("commit -qam Paging")
			s.File("a.go", byHand)
			s.File("b.go", cursor+retries)
			s.git("add -A", "commit -qm Split")
		}, "b.go:2", "  written by"},
		"from a worktree that is gone": {func(s *shop) {
			s.git("worktree add -q .claude/worktrees/w")
			s.File(".claude/worktrees/w/a.go", byHand+cursor)
			session := agenttest.Claude(s, s.Home, filepath.Join(s.Dir, ".claude/worktrees/w"))
			s.at(session).User("the request").Replace("a.go", "", cursor)
			s.git("-C .claude/worktrees/w commit -qam Paging", "merge -q w", "worktree remove .claude/worktrees/w")
		}, "a.go:2", "  written by"},
		"by the lines beside it, if it is common": {func(s *shop) {
			s.adds(s.Claude(), "the request", "a.go", cursor+"return err\n")
			s.adds(s.codex(), "another", "a.go", retries+"return err\n")
		}, "a.go:3", "  written by claude"},
		"by the lines beside it, if it is a bracket": {func(s *shop) {
			s.adds(s.Claude(), "the request", "a.go", cursor+"}\n")
		}, "a.go:3", "claude wrote lines beside"},
		"in part": {func(s *shop) {
			s.File("a.go", strings.Replace(byHand, "orders_by_customer_and_date", "history", 1))
			s.at(s.Claude()).User("the request").Replace("a.go", "orders_by_customer_and_date", "history")
		}, "a.go:1", "added a part"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			tt.play(s)
			s.expect(tt.where, tt.want, "the request")
		})
	}
}

func TestAnAnswerComesWithWhatItAnswers(t *testing.T) {
	s := newShop(t)
	session := s.at(s.Claude()).User("an earlier request, about something else").Say("Fine.")
	s.at(session).User("why is page 2 of the orders so slow?").Say("Either cache, or use `afterCursor` with `pageSize`.")
	s.adds(session, "yes, do 2", "a.go", cursor)
	s.at(session).User("now something quite different").Say("`afterCursor` and `pageSize` are in a.go.")
	var got []string
	for _, e := range s.why("a.go:2")[1:] {
		got = append(got, e.Explains+" "+e.Ref+" "+e.Step)
	}
	s.Expect(strings.Join(got, ", ")+".", "a.go:2 t1.6 edit, a.go:2 t1.3 turn, a.go:2 t1.4 reply, a.go:2 t1.5 turn.")
}

func TestARequestThatWasTakenBackIsNotQuoted(t *testing.T) {
	s := newShop(t)
	session := s.at(s.Claude()).User("an earlier request, about something else").Say("Fine.")
	s.adds(session, "a request that the user regrets", "a.go", cursor)
	s.at(session).Message("user", "something better", agenttest.Object{"parentUuid": "u2"}).Say("Yes.")
	s.expect("a.go:2", "  written by claude", "!regrets", "!earlier request")
	s.expect("a.go", "!regrets", "!earlier request")
}

func TestAFileHasItsEntriesAndRequests(t *testing.T) {
	s := newShop(t)
	s.adds(s.Claude(), "do the paging", "db/a.go", cursor)
	s.adds(s.codex(), "add retries", "dbx/a.go", retries)
	note := opstest.Draft("note", "The replica lags")
	note.On = []string{"db"}
	s.Add(s.Person(), note)
	s.expect("db", "The replica lags", "do the paging", "!add retries")
	s.expect(".", "do the paging", "add retries")
	s.expect("db/a.go:1", "  written by claude", "The replica lags")
	s.Expect(string(s.Export(transfer.ExportOptions{})), `!"lines"`)
}

func TestWhatWasErasedIsNotQuoted(t *testing.T) {
	s := newShop(t)
	s.adds(s.Claude(), "page the orders of Wolkenkratzer", "a.go", cursor)
	s.expect("a.go:2", "  written by claude", "Wolkenkratzer")
	opstest.Must(entries.Redact(s.Context(), s.Person(), "t1.1"))
	s.expect("a.go:2", "  written by claude", "!Wolkenkratzer")
	opstest.Must(history.Forget(s.Context(), s.Person(), "t1"))
	s.expect("a.go:2", nobody)
}

func TestAFileKeepsItsRequestsWhenItIsRenamed(t *testing.T) {
	s := newShop(t)
	s.adds(s.Claude(), "do the paging", "a.go", cursor)
	s.git("commit -qam Paging", "mv a.go b.go", "commit -qm Renamed")
	s.adds(s.codex(), "start another file", "a.go", retries)
	s.expect("b.go", "do the paging", "!another file")
}

func TestAPositionIsTakenAsProgramsPrintIt(t *testing.T) {
	s := newShop(t)
	s.adds(s.Claude(), "do the paging", "db/a.go", retries+cursor)
	for _, where := range []string{
		"db/a.go:2", "./db/a.go:2:7", "db/a.go:2:7:", "db/a.go:2:1-2:9", `db\a.go:2`, `.\db\a.go(2,7):`, "db/a.go#L2",
		"db/a.go#L2-L2", "db/a.go:2:\trows := x[1:5]", filepath.Join(s.Dir, "db/a.go:2"),
	} {
		s.expect(where, "db/a.go:2  written by claude")
	}
	s.expect(`db\a.go`, "do the paging")
}

func TestAPositionThatIsNotThereIsRefused(t *testing.T) {
	s := newShop(t)
	s.File("logo.png", "\x89PNG\x00\n")
	s.File("empty", "")
	s.Sh("git init -q sub; echo x > sub/f")
	for where, want := range map[string]string{
		"a.go:2":                    "no line 2 in a.go, which has 1 line",
		"a.go:1-9":                  "no line 9",
		"a.go:0":                    "count from 1",
		"empty:1":                   "has 0 lines",
		"a.go:99999999999999999999": "no line 99999999999999999999",
		"a.go:3-1":                  "ends before it starts",
		"logo.png:1":                "binary",
		"a.go:x":                    `"x" is not a line`,
		"a.go:-1":                   "not a line",
		"gone.go:1":                 "no file gone.go",
		"sub:1":                     "not a file",
		"sub/f:1":                   "another repository",
		"../x:1":                    "not in the project",
	} {
		_, err := explain.Why(s.Context(), s.Person(), where, view.Filter{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", where, err, want)
		}
	}
}
