package envelope_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/envelope"
)

// No change gets past a signature, so the contents are fuzzed as if a stranger had signed them.
func FuzzContents(f *testing.F) {
	task := ledger.Entry{Kind: ledger.Task, Scope: ledger.Project, Text: "orders", Nonce: ledger.Derive("orders")}
	goal := envelope.NewItem(ledger.Entry{Kind: ledger.Goal, Scope: ledger.TaskScope(task.ID()), Text: "Fast orders"})
	goal.Because = []ledger.Hash{task.ID()}
	seed, _ := json.Marshal(envelope.Contents{
		Task: task.ID(), Items: []envelope.Item{envelope.NewItem(task), goal}, Trail: &envelope.Trail{Steps: []envelope.Step{{Kind: "turn", Text: "Go"}}},
	})
	f.Add(seed)
	f.Add([]byte(`{"payloadType":"application/vnd.in-toto+json","payload":"e30=","signatures":[{"sig":"AA=="}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := envelope.Open(data); err == nil {
			t.Error("an envelope that nobody signed was opened")
		}
		var c envelope.Contents
		if json.Unmarshal(data, &c) != nil {
			return
		}
		if kept, err := c.Redacted(time.Now()); err == nil && kept.Check() != nil {
			t.Errorf("valid contents became invalid: %v", kept.Check())
		}
	})
}
