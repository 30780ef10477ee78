package view_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func TestLinksShowASubagentNoPrivateEntry(t *testing.T) {
	const words = "Use the zeppelin"
	private := opstest.Draft("decision", words)
	private.Private = true
	shared := opstest.Draft("decision", "Use the train")

	// A person's private entry replaces the shared one, and an agent's becomes its rival.
	for name, author := range map[string]txn.Options{
		"a replacement": {Terminal: true},
		"a rival":       {Client: "codex", Session: "s2"},
	} {
		t.Run(name, func(t *testing.T) {
			p := opstest.NewProject(t)
			e := p.Add(p.Person(), shared)
			p.Add(p.Open(author), opstest.Replacing(private, e))
			subagent := p.Agent("codex", "s1")
			subagent.MarkSubagent()
			seenBy := func(l *txn.Ledger) string {
				shown := opstest.Must(query.Show(t.Context(), l, e.ID))
				listed := opstest.Must(query.Log(t.Context(), l, view.Filter{All: true}))
				return string(opstest.Must(json.Marshal([]any{shown, listed}))) + p.Brief(l)
			}
			p.Expect(fmt.Sprint(p.Show(e.ID).Entry), words)
			p.Expect(seenBy(subagent), shared.Text, "!"+words)
		})
	}
}
