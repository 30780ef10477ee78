package upkeep_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

// wholeState returns each entry with its status and history, and the trail. It
// leaves out what holds only on one machine.
func wholeState(p *opstest.Project) string {
	var all []any
	for _, kind := range []string{"", "task", "handoff", "receipt", "effect"} {
		list, err := query.Log(p.Context(), p.Person(), view.Filter{Kind: kind, All: true})
		p.Must(err)
		for _, e := range list {
			d := p.Show(e.ID)
			d.Standing, d.Brief = "", ""
			all = append(all, d)
		}
	}
	steps, err := query.Search(p.Context(), p.Person(), "orders", view.Filter{Kind: "trail"})
	p.Must(err)
	tasks, err := entries.Tasks(p.Context(), p.Person(), 0)
	p.Must(err)
	data, err := json.Marshal([]any{all, steps, tasks})
	p.Must(err)
	return string(data)
}

func TestRestoreGivesTheSameLedger(t *testing.T) {
	old, fresh := opstest.NewProject(t), opstest.NewProject(t)
	old.Claude().User("Make /orders fast <now> & \"well\"").Run("go test ./orders", 1, "FAIL").Limit()
	old.Pass(handoff.PassOptions{Say: "keep the orders table"})
	agent := old.Agent("codex", "")
	approved, rejected := old.Add(agent, opstest.Draft("decision", "Fix it in the query é\u2028")), old.Add(agent, opstest.Draft("decision", "Cache in Redis"))
	_, err := entries.Approve(t.Context(), old.Person(), approved.ID)
	old.Must(err)
	_, err = entries.Reject(t.Context(), old.Person(), "no new service", rejected.ID)
	old.Must(err)
	_, err = entries.Redact(t.Context(), old.Person(), old.Add(agent, opstest.Draft("note", "The door code is blue heron")).ID)
	old.Must(err)
	old.Must(entries.SetPolicy(t.Context(), old.Person(), "all"))
	old.Add(agent, entries.Draft{Content: view.Content{Kind: "note", Text: "For this clone"}, Private: true})
	old.Close(old.Add(agent, opstest.Draft("todo", "Add the index")).ID)
	claim := old.Prove("The index is in")
	_, err = effects.Begin(t.Context(), agent, effects.Intent{Key: "mail"})
	old.Must(err)

	id, err := age.GenerateX25519Identity()
	old.Must(err)
	opts := upkeep.RestoreOptions{Identity: filepath.Join(t.TempDir(), "identity")}
	old.Must(os.WriteFile(opts.Identity, []byte(id.String()), 0o600))
	file := old.Backup(upkeep.BackupOptions{Recipients: []string{id.Recipient().String()}})
	for _, wantNew := range []bool{true, false} {
		if b, err := fresh.Restore(file, opts); err != nil || !b.Key || b.Events > 0 != wantNew {
			t.Fatalf("restored %+v, error %v", b, err)
		}
		if got, want := wholeState(fresh), wholeState(old); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	}
	if report, err := upkeep.Fsck(t.Context(), fresh.Person(), false); err != nil || !report.OK {
		t.Errorf("fsck: %+v, error %v", report, err)
	}
	if list, err := evidence.Verify(t.Context(), fresh.Person(), evidence.VerifyOptions{}); err != nil || list[0].Outcome != "refused" || fresh.Show(claim.ID).Standing != "observed" {
		t.Errorf("leave or a standing came along: %+v, error %v", list, err)
	}
	// The signed heads are passed on, and the key is the same.
	again := string(fresh.Backup(upkeep.BackupOptions{}))
	for line := range strings.Lines(string(old.Backup(upkeep.BackupOptions{}))) {
		if strings.HasPrefix(line, `{"head"`) {
			fresh.Expect(again, line)
		}
	}
	was, _ := entries.CurrentKey(old.Person())
	fresh.Expect(again, was.Public, `{"head"`, "!blue heron", "!PRIVATE KEY")
}

func TestADamagedBackupRestoresNothing(t *testing.T) {
	old, fresh := opstest.NewProject(t), opstest.NewProject(t)
	old.Claude().User("Make /orders fast").Limit()
	old.Pass(handoff.PassOptions{})
	old.Add(old.Person(), opstest.Draft("goal", "Ship it"))
	file := string(old.Backup(upkeep.BackupOptions{}))
	lines := strings.SplitAfter(file, "\n")
	for name, bad := range map[string]string{
		"a changed body": strings.Replace(file, "Ship it", "Sink it", 1), "a changed step": strings.Replace(file, "fast", "slow", 1),
		"a missing line": lines[0] + strings.Join(lines[2:], ""), "no end": strings.Join(lines[:len(lines)-2], ""),
		"half a line": file[:len(file)/2], "more after the end": file + lines[1], "nothing": "",
	} {
		if _, err := fresh.Restore([]byte(bad), upkeep.RestoreOptions{}); err == nil || wholeState(fresh) != "[[],[],[]]" {
			t.Errorf("%s: error %v, and the ledger has %s", name, err, wholeState(fresh))
		}
	}
}

func TestAnOldBackupDoesNotBringBackWhatWasRedacted(t *testing.T) {
	p, other := opstest.NewProject(t), opstest.NewProject(t)
	p.Claude().User("Note that the door code is blue heron").Say("Noted.")
	p.Pass(handoff.PassOptions{})
	note := p.Add(p.Person(), opstest.Draft("note", "the door code is blue heron"))
	before := p.Backup(upkeep.BackupOptions{})
	_, err := entries.Redact(t.Context(), p.Person(), note.ID)
	p.Must(err)
	after := p.Backup(upkeep.BackupOptions{})
	for into, files := range map[*opstest.Project][][]byte{p: {before}, other: {before, after}} {
		for _, file := range files {
			_, err := into.Restore(file, upkeep.RestoreOptions{})
			p.Must(err)
		}
		p.Expect(into.Stored(), "!blue heron")
	}
}
