package ops_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

func (p *project) backup(opts upkeep.BackupOptions) []byte {
	p.Helper()
	var file bytes.Buffer
	_, err := upkeep.WriteBackup(p.Context(), p.person(), &file, opts)
	p.must(err)
	return file.Bytes()
}

func (p *project) restore(file []byte, opts upkeep.RestoreOptions) (upkeep.Backup, error) {
	return upkeep.Restore(p.Context(), p.person(), bytes.NewReader(file), opts)
}

// everything returns each entry with its status and history, and the trail. It
// leaves out what holds only on one machine.
func (p *project) everything() string {
	var all []any
	for _, kind := range []string{"", "task", "handoff", "receipt", "effect"} {
		list, err := query.Log(p.Context(), p.person(), view.Filter{Kind: kind, All: true})
		p.must(err)
		for _, e := range list {
			d := p.show(e.ID)
			d.Standing, d.Brief = "", ""
			all = append(all, d)
		}
	}
	steps, err := query.Search(p.Context(), p.person(), "orders", view.Filter{Kind: "trail"})
	p.must(err)
	tasks, err := entries.Tasks(p.Context(), p.person(), 0)
	p.must(err)
	data, err := json.Marshal([]any{all, steps, tasks})
	p.must(err)
	return string(data)
}

func TestRestoreGivesTheSameLedger(t *testing.T) {
	old, fresh := newProject(t), newProject(t)
	old.claude().User("Make /orders fast <now> & \"well\"").Run("go test ./orders", 1, "FAIL").Limit()
	old.pass(handoff.PassOptions{Say: "keep the orders table"})
	agent := old.agent("codex", "")
	approved, rejected := old.add(agent, draft("decision", "Fix it in the query é\u2028")), old.add(agent, draft("decision", "Cache in Redis"))
	_, err := entries.Approve(t.Context(), old.person(), approved.ID)
	old.must(err)
	_, err = entries.Reject(t.Context(), old.person(), "no new service", rejected.ID)
	old.must(err)
	_, err = entries.Redact(t.Context(), old.person(), old.add(agent, draft("note", "The door code is blue heron")).ID)
	old.must(err)
	old.must(entries.SetPolicy(t.Context(), old.person(), "all"))
	old.add(agent, entries.Draft{Content: view.Content{Kind: "note", Text: "For this clone"}, Private: true})
	old.close(old.add(agent, draft("todo", "Add the index")).ID)
	claim := old.prove("The index is in")
	_, err = effects.Begin(t.Context(), agent, effects.Intent{Key: "mail"})
	old.must(err)

	id, err := age.GenerateX25519Identity()
	old.must(err)
	opts := upkeep.RestoreOptions{Identity: filepath.Join(t.TempDir(), "identity")}
	old.must(os.WriteFile(opts.Identity, []byte(id.String()), 0o600))
	file := old.backup(upkeep.BackupOptions{Recipients: []string{id.Recipient().String()}})
	for _, wantNew := range []bool{true, false} {
		if b, err := fresh.restore(file, opts); err != nil || !b.Key || b.Events > 0 != wantNew {
			t.Fatalf("restored %+v, error %v", b, err)
		}
		if got, want := fresh.everything(), old.everything(); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	}
	if report, err := upkeep.Fsck(t.Context(), fresh.person(), false); err != nil || !report.OK {
		t.Errorf("fsck: %+v, error %v", report, err)
	}
	if list, err := evidence.Verify(t.Context(), fresh.person(), evidence.VerifyOptions{}); err != nil || list[0].Outcome != "refused" || fresh.show(claim.ID).Standing != "observed" {
		t.Errorf("leave or a standing came along: %+v, error %v", list, err)
	}
	// The signed heads are passed on, and the key is the same.
	again := string(fresh.backup(upkeep.BackupOptions{}))
	for line := range strings.Lines(string(old.backup(upkeep.BackupOptions{}))) {
		if strings.HasPrefix(line, `{"head"`) {
			fresh.expect(again, line)
		}
	}
	was, _ := entries.CurrentKey(old.person())
	fresh.expect(again, was.Public, `{"head"`, "!blue heron", "!PRIVATE KEY")
}

func TestADamagedBackupRestoresNothing(t *testing.T) {
	old, fresh := newProject(t), newProject(t)
	old.claude().User("Make /orders fast").Limit()
	old.pass(handoff.PassOptions{})
	old.add(old.person(), draft("goal", "Ship it"))
	file := string(old.backup(upkeep.BackupOptions{}))
	lines := strings.SplitAfter(file, "\n")
	for name, bad := range map[string]string{
		"a changed body": strings.Replace(file, "Ship it", "Sink it", 1), "a changed step": strings.Replace(file, "fast", "slow", 1),
		"a missing line": lines[0] + strings.Join(lines[2:], ""), "no end": strings.Join(lines[:len(lines)-2], ""),
		"half a line": file[:len(file)/2], "more after the end": file + lines[1], "nothing": "",
	} {
		if _, err := fresh.restore([]byte(bad), upkeep.RestoreOptions{}); err == nil || fresh.everything() != "[[],[],[]]" {
			t.Errorf("%s: error %v, and the ledger has %s", name, err, fresh.everything())
		}
	}
}

func TestAnOldBackupDoesNotBringBackWhatWasRedacted(t *testing.T) {
	p, other := newProject(t), newProject(t)
	p.claude().User("Note that the door code is blue heron").Say("Noted.")
	p.pass(handoff.PassOptions{})
	note := p.add(p.person(), draft("note", "the door code is blue heron"))
	before := p.backup(upkeep.BackupOptions{})
	_, err := entries.Redact(t.Context(), p.person(), note.ID)
	p.must(err)
	after := p.backup(upkeep.BackupOptions{})
	for into, files := range map[*project][][]byte{p: {before}, other: {before, after}} {
		for _, file := range files {
			_, err := into.restore(file, upkeep.RestoreOptions{})
			p.must(err)
		}
		p.expect(into.stored(), "!blue heron")
	}
}
