package query_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/values"
	"github.com/baton/baton/internal/ops/view"
)

func search(p *opstest.Project, words string, f view.Filter) string {
	p.Helper()
	found, err := query.Search(p.Context(), p.Person(), words, f)
	p.Must(err)
	return render.List(found)
}

func TestSearchWithAllFindsEveryStoredWord(t *testing.T) {
	p := opstest.NewProject(t)
	agent := p.Agent("codex", "")
	filler := strings.Repeat("and so on ", 2000)
	p.Claude().User(filler + "narwhal " + filler)
	p.Pass(handoff.PassOptions{})
	p.File("door", "[door]\ncode = xMarlin77 Щука ox")
	command := evidence.Command{Argv: []string{"git", "config", "-f", "door", "--default", "sturgeon", "door.code"}}
	opstest.Must(evidence.Run(t.Context(), agent, command, evidence.RunOptions{Claim: "It is set up"}))
	opstest.Must(entries.Close(t.Context(), agent, p.Add(agent, opstest.Draft("todo", "Oil it")).ID, "halibut"))
	opstest.Must(entries.Close(t.Context(), agent, p.Add(p.Person(), opstest.Draft("note", "Mine")).ID, "turbot"))
	opstest.Must(effects.Begin(t.Context(), agent, effects.Intent{Key: "mail"}))
	opstest.Must(effects.Settle(t.Context(), agent, "mail", "done", "herring"))
	for _, value := range []string{`["a\nmackerel"]`, "pollock"} {
		opstest.Must(values.Apply(t.Context(), agent, []values.ValueOp{{Op: "put", Key: "state", Value: &value}}))
	}
	for word, kind := range map[string]string{
		"narwhal": "turn", "marlin77": "receipt", "ЩУКА": "receipt", "ox": "receipt", "sturgeon": "receipt",
		"halibut": "todo", "turbot": "note", "herring": "effect", "mackerel": "value", "pollock": "value",
	} {
		got := search(p, word, view.Filter{All: true})
		if strings.Count(got, "\n") != 1 || !strings.Contains(got, fmt.Sprintf("  %-10s  ", kind)) {
			t.Errorf("%s: got %.200q, want one %s", word, got, kind)
		}
	}
	p.Expect(search(p, "marlin77", view.Filter{Kind: "receipt"}), "git config")
	for word, f := range map[string]view.Filter{
		"sturgeon": {}, "marlin77": {All: true, Kind: "note"}, "digest": {All: true}, // the last is a name in the JSON
	} {
		if got := search(p, word, f); got != "" {
			t.Errorf("%s: got %q", word, got)
		}
	}
}

func TestSearchShowsARejectionWithItsReason(t *testing.T) {
	p := opstest.NewProject(t)
	id := p.Propose("Add a Redis cache")
	opstest.Must(entries.Reject(t.Context(), p.Person(), "we will not run another service", id))
	for _, words := range []string{"caching", "services"} {
		for _, f := range []view.Filter{{}, {Kind: "decision"}, {All: true}, {Status: "rejected"}} {
			p.Expect(search(p, words, f), "Add a Redis cache (agent, rejected): we will not run another service")
		}
		p.Expect(search(p, words, view.Filter{Status: "current"}), "!Redis")
	}
	p.ExpectSound()
	p.Approve(id)
	p.Expect(search(p, "services", view.Filter{}), "!Redis")
	p.Expect(search(p, "redis", view.Filter{}), "Redis", "!rejected")
	p.ExpectSound()
}

func TestARejectionFromBeforeVersion3IsFound(t *testing.T) {
	p := opstest.NewProject(t)
	opstest.Must(entries.Reject(t.Context(), p.Person(), "no new service", p.Propose("Add a cache")))
	db := opstest.Must(sql.Open("sqlite", filepath.Join(p.Person().StoreDir, "ledger.db")))
	opstest.Must(db.Exec(`INSERT INTO withdrawn_words (rowid, words)
			SELECT n, 'add a cache' FROM entries WHERE status = 'rejected';
		DELETE FROM entry_words WHERE rowid IN (SELECT rowid FROM withdrawn_words);
		PRAGMA user_version = 2`))
	p.Must(db.Close())
	p.Expect(search(p, "service", view.Filter{}), "Add a cache")
	p.ExpectSound()
}
