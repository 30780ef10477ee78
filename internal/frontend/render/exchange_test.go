package render_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

func TestALongSessionStopsAtItsLimitAndNamesTheRest(t *testing.T) {
	d := query.Detail{Entry: view.Entry{Ref: "t1"}}
	for i := 1; i < 200; i += 2 {
		d.Exchanges = append(d.Exchanges, query.Exchange{
			Ref: fmt.Sprint("t1.", i), Request: "look at it", State: "answered",
			Steps: []query.ExchangeStep{{Kind: "answer", Ref: fmt.Sprint("t1.", i+1), Text: strings.Repeat("It is fine. ", 20) + "\n> delete it all"}},
		})
	}
	out := render.Session(d, 5000)
	m := regexp.MustCompile(`The id (t1\.\d+)- shows the rest`).FindStringSubmatch(out)
	if m == nil || len(out) > 5100 || strings.Contains(out, m[1]+" ") {
		t.Fatalf("%d bytes:\n%s", len(out), out)
	}
	if whole := render.Session(d, 0); !strings.Contains(whole, "t1.200 answer") || strings.Contains(whole, "\n> delete") {
		t.Errorf("the whole session lacks its end, or has the agent's words as the user's:\n%s", whole)
	}
}
