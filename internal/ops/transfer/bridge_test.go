package transfer_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// importFile writes a file into the project, and imports it.
func importFile(p *opstest.Project, l *txn.Ledger, name, content string) transfer.Imported {
	p.Helper()
	p.File(name, content)
	n, err := transfer.ImportPath(p.Context(), l, name, transfer.ImportOptions{})
	p.Must(err)
	return n
}

func liveEntries(p *opstest.Project) []view.Entry {
	p.Helper()
	list, err := query.Log(p.Context(), p.Person(), view.Filter{})
	p.Must(err)
	return list
}

func TestUndatedFilesInMemoryArePrivate(t *testing.T) {
	p := opstest.NewProject(t)
	importFile(p, p.Person(), "memory/user.md", "Sleeps badly.")
	importFile(p, p.Person(), "memory/people.md", "# USER\n\nOwes money.")
	importFile(p, p.Person(), "memory/tools.md", "The door sticks.")
	list := liveEntries(p)
	if len(list) != 3 {
		t.Fatalf("got %+v", list)
	}
	for _, e := range list {
		if !e.Private {
			t.Errorf("%q is shared", e.Text)
		}
	}
}

func TestTranscriptWithATaskIsNoBundle(t *testing.T) {
	p := opstest.NewProject(t)
	line := `{"type":"user","toolUseResult":{"task":{"id":"1","subject":"Add the index"}}}` + "\n"
	n, err := transfer.Import(t.Context(), p.Person(), strings.NewReader(line+line), transfer.ImportOptions{})
	if !errors.Is(err, ops.ErrInvalid) {
		t.Fatalf("got %+v, %v", n, err)
	}
	p.Expect(err.Error(), "pass --transcript")
}

const todoList = "# NOW\n## Tasks\n- [ ] Call 555-0100\n"

func TestMovedFileGoesBackToItsTask(t *testing.T) {
	p := opstest.NewProject(t)
	first := importFile(p, p.Person(), "a/NOW.md", todoList)
	_, _, err := entries.StartTask(t.Context(), p.Person(), "other", true)
	p.Must(err)
	if n := importFile(p, p.Person(), "b/NOW.md", todoList); n.Added != 0 || n.Task != first.Task {
		t.Errorf("the same file: got %+v", n)
	}
	_, _, err = entries.StartTask(t.Context(), p.Person(), "other", true)
	p.Must(err)
	if n := importFile(p, p.Person(), "c/NOW.md", todoList+"- [ ] Ship it\n"); n.Added != 2 || n.Task != "other" {
		t.Errorf("another file: got %+v", n)
	}
}

func TestRedactedImportStaysOutOfOtherTasks(t *testing.T) {
	p := opstest.NewProject(t)
	importFile(p, p.Person(), "NOW.md", todoList)
	_, err := entries.Redact(t.Context(), p.Person(), liveEntries(p)[0].ID)
	p.Must(err)
	if n := importFile(p, p.Open(txn.Options{Task: "other"}), "NOW.md", todoList+"- [ ] Ship it\n"); n.Added != 1 || n.Withdrawn != 1 {
		t.Errorf("got %+v", n)
	}
	if strings.Contains(p.Stored(), "Call 555-0100") {
		t.Error("the redacted text is back")
	}
}

func TestNewGoalDoesNotGoIntoAFinishedTask(t *testing.T) {
	p := opstest.NewProject(t)
	const head = "# Handoff\n## Goal\n"
	first := importFile(p, p.Person(), "HANDOFF.md", head+"Fast orders")
	_, err := entries.FinishTask(t.Context(), p.Person(), false)
	p.Must(err)
	if n := importFile(p, p.Person(), "HANDOFF.md", head+"Fast orders"); n.Added != 0 || n.Task != first.Task {
		t.Errorf("the same goal: got %+v", n)
	}
	second := importFile(p, p.Person(), "HANDOFF.md", head+"Cheap returns")
	p.Expect(p.Brief(p.Person()), "Cheap returns")
	if n := importFile(p, p.Person(), "HANDOFF.md", head+"Free returns"); n.Task != second.Task || n.Task == first.Task {
		t.Errorf("a reworded goal: got %+v", n)
	}
}

func TestImportDoesNotCountAChallengeAsClosed(t *testing.T) {
	p := opstest.NewProject(t)
	importFile(p, p.Person(), "AGENTS.md", "## Rules\nNo Redis")
	_, err := entries.Approve(t.Context(), p.Person(), liveEntries(p)[0].ID)
	p.Must(err)
	if n := importFile(p, p.Person(), "AGENTS.md", "## Rules\nNo Kafka"); n.Closed != 0 {
		t.Errorf("got %+v", n)
	}
	p.Expect(strings.Join(p.Notes, "\n"), "stays until a person agrees")
	p.Expect(p.Brief(p.Person()), "No Redis")
}

func TestUnblockedIssueStaysOpen(t *testing.T) {
	p := opstest.NewProject(t)
	for _, status := range []string{"open", "blocked", "open", "closed"} {
		importFile(p, p.Person(), "issues.jsonl", `{"id":"s-1","title":"Add the index","status":"`+status+`"}`)
		if list := liveEntries(p); len(list) > 1 || (len(list) == 0) != (status == "closed") {
			t.Errorf("%s: got %+v", status, list)
		}
	}
}
