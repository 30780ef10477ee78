package ops_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// importFile writes a file into the project, and imports it.
func (p *project) importFile(l *txn.Ledger, name, content string) transfer.Imported {
	p.Helper()
	p.file(name, content)
	n, err := transfer.ImportPath(p.Context(), l, name, transfer.ImportOptions{})
	p.must(err)
	return n
}

func (p *project) liveEntries() []view.Entry {
	p.Helper()
	list, err := query.Log(p.Context(), p.person(), view.Filter{})
	p.must(err)
	return list
}

func TestUndatedFilesInMemoryArePrivate(t *testing.T) {
	p := newProject(t)
	p.importFile(p.person(), "memory/user.md", "Sleeps badly.")
	p.importFile(p.person(), "memory/people.md", "# USER\n\nOwes money.")
	p.importFile(p.person(), "memory/tools.md", "The door sticks.")
	list := p.liveEntries()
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
	p := newProject(t)
	line := `{"type":"user","toolUseResult":{"task":{"id":"1","subject":"Add the index"}}}` + "\n"
	n, err := transfer.Import(t.Context(), p.person(), strings.NewReader(line+line), transfer.ImportOptions{})
	if !errors.Is(err, ops.ErrInvalid) {
		t.Fatalf("got %+v, %v", n, err)
	}
	p.expect(err.Error(), "pass --transcript")
}

const todoList = "# NOW\n## Tasks\n- [ ] Call 555-0100\n"

func TestMovedFileGoesBackToItsTask(t *testing.T) {
	p := newProject(t)
	first := p.importFile(p.person(), "a/NOW.md", todoList)
	_, _, err := entries.StartTask(t.Context(), p.person(), "other")
	p.must(err)
	if n := p.importFile(p.person(), "b/NOW.md", todoList); n.Added != 0 || n.Task != first.Task {
		t.Errorf("the same file: got %+v", n)
	}
	_, _, err = entries.StartTask(t.Context(), p.person(), "other")
	p.must(err)
	if n := p.importFile(p.person(), "c/NOW.md", todoList+"- [ ] Ship it\n"); n.Added != 2 || n.Task != "other" {
		t.Errorf("another file: got %+v", n)
	}
}

func TestRedactedImportStaysOutOfOtherTasks(t *testing.T) {
	p := newProject(t)
	p.importFile(p.person(), "NOW.md", todoList)
	_, err := entries.Redact(t.Context(), p.person(), p.liveEntries()[0].ID)
	p.must(err)
	if n := p.importFile(p.open(txn.Options{Task: "other"}), "NOW.md", todoList+"- [ ] Ship it\n"); n.Added != 1 || n.Withdrawn != 1 {
		t.Errorf("got %+v", n)
	}
	if strings.Contains(p.stored(), "Call 555-0100") {
		t.Error("the redacted text is back")
	}
}

func TestNewGoalDoesNotGoIntoAFinishedTask(t *testing.T) {
	p := newProject(t)
	const head = "# Handoff\n## Goal\n"
	first := p.importFile(p.person(), "HANDOFF.md", head+"Fast orders")
	_, err := entries.FinishTask(t.Context(), p.person(), false)
	p.must(err)
	if n := p.importFile(p.person(), "HANDOFF.md", head+"Fast orders"); n.Added != 0 || n.Task != first.Task {
		t.Errorf("the same goal: got %+v", n)
	}
	second := p.importFile(p.person(), "HANDOFF.md", head+"Cheap returns")
	p.expect(p.brief(p.person()), "Cheap returns")
	if n := p.importFile(p.person(), "HANDOFF.md", head+"Free returns"); n.Task != second.Task || n.Task == first.Task {
		t.Errorf("a reworded goal: got %+v", n)
	}
}

func TestImportDoesNotCountAChallengeAsClosed(t *testing.T) {
	p := newProject(t)
	p.importFile(p.person(), "AGENTS.md", "## Rules\nNo Redis")
	_, err := entries.Approve(t.Context(), p.person(), p.liveEntries()[0].ID)
	p.must(err)
	if n := p.importFile(p.person(), "AGENTS.md", "## Rules\nNo Kafka"); n.Closed != 0 {
		t.Errorf("got %+v", n)
	}
	p.expect(strings.Join(p.notes, "\n"), "stays until a person agrees")
	p.expect(p.brief(p.person()), "No Redis")
}

func TestUnblockedIssueStaysOpen(t *testing.T) {
	p := newProject(t)
	for _, status := range []string{"open", "blocked", "open", "closed"} {
		p.importFile(p.person(), "issues.jsonl", `{"id":"s-1","title":"Add the index","status":"`+status+`"}`)
		if list := p.liveEntries(); len(list) > 1 || (len(list) == 0) != (status == "closed") {
			t.Errorf("%s: got %+v", status, list)
		}
	}
}
