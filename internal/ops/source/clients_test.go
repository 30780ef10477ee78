package source_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

func TestACommittedDatabaseIsNotTakenForTheUsers(t *testing.T) {
	for _, folder := range []string{".crush", "behind-a-link"} {
		p := opstest.NewProject(t)
		clienttest.NewDatabase(t, filepath.Join(p.Dir, folder, "crush.db"), `
			CREATE TABLE sessions (id, parent_session_id, title, message_count, prompt_tokens, updated_at);
			CREATE TABLE messages (id, session_id, role, parts, model, created_at);
			INSERT INTO sessions VALUES ('s', NULL, '', 1, 0, unixepoch());
			INSERT INTO messages VALUES ('m', 's', 'user', '[{"type":"text","data":{"text":"go"}}]', NULL, unixepoch());`,
		).Close()
		if folder != ".crush" && os.Symlink(folder, filepath.Join(p.Dir, ".crush")) != nil {
			continue // Windows may not allow links
		}
		data := filepath.Join(p.Home, ".local", "share", "crush")
		known := clienttest.JSON(map[string]any{"projects": []any{map[string]string{"path": p.Dir, "data_dir": ".crush"}}})
		p.Must(os.MkdirAll(data, 0o700))
		p.Must(os.WriteFile(filepath.Join(data, "projects.json"), []byte(known), 0o600))
		if list, err := source.List(t.Context(), p.Person()); err != nil || len(list) != 1 {
			t.Fatalf("in %s: sessions %+v, error %v", folder, list, err)
		}
		p.Git("add", ".")
		if list, err := source.List(t.Context(), p.Person()); err != nil || len(list) != 0 {
			t.Errorf("once git tracks %s: %+v, error %v", folder, list, err)
		}
	}
}

func TestGoosesVariableInAPersonsShellDoesNotMakeThemAnAgent(t *testing.T) {
	p := opstest.NewProject(t)
	const variable = "AGENT_SESSION_ID=20260131_1"
	if a := p.Open(txn.Options{}, variable).Actor; a.Person || a.Client != "goose" || a.Session != "20260131_1" {
		t.Errorf("with no terminal: %+v", a)
	}
	if a := p.Open(txn.Options{Terminal: true}, variable).Actor; !a.Person || a.Session != "" {
		t.Errorf("at a terminal: %+v", a)
	}
	if a := p.Open(txn.Options{Terminal: true}, variable, "CLAUDECODE=1").Actor; a.Person || a.Client != "claude" {
		t.Errorf("in another agent: %+v", a)
	}
}
