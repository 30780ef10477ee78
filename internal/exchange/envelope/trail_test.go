package envelope_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
)

func TestDeltasStayOutOfATrail(t *testing.T) {
	steps := []trail.Step{{Kind: trail.Edit, Files: []shell.Change{{Path: "a.go", Delta: 7, Lines: "+AAAA"}}}}
	got := string(must(json.Marshal(envelope.WholeTrail(steps))))
	if want := `{"steps":[{"kind":"edit","files":[{"path":"a.go"}]}]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
