package beads_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/exchange/bridge/beads"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
)

const issues = `{"id":"s-1","title":"Add the index","status":"In Progress","priority":2,"issue_type":"task","description":"It is slow.","acceptance_criteria":"50 ms","created_at":"2026-01-31 09:00"}

{"ID":"s-2","Title":"Ship it","status":"open","priority":0,"labels":["a"],"updated_at":"2026-02-02T00:00:00Z","dependencies":[{"depends_on_id":"s-1","type":"blocks"},{"depends_on_id":"s-3","type":"blocks"},{"depends_on_id":"s-3","type":"related"}]}
{"id":"s-2","title":"Ship it, as it once was","status":"open","updated_at":"2026-02-01T00:00:00Z"}
{"id":"s-3","title":"Try Redis","status":"CLOSED","priority":3,"close_reason":"no new service","created_at":"01/02/2026"}
`

func TestRead(t *testing.T) {
	s, err := bridgetest.Read(t, beads.Format, bridgetest.Folder(t, map[string]string{".beads/issues.jsonl": issues}))
	var got []string
	for _, it := range s.Items {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s|%d", it.Entry.Text, it.Entry.Why, it.Entry.WaitingOn, it.Closed, it.Time.Year()))
	}
	want := []string{"s-3: Try Redis|||no new service|1", "s-2: Ship it||s-1||1", "s-1: Add the index|It is slow.\n\nDone when: 50 ms|||2026"}
	if err != nil || !slices.Equal(got, want) || len(s.Omitted) != 4 {
		t.Errorf("%q, left %v, error %v", got, s.Omitted, err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		issues + "<<<<<<< HEAD\n":                 "line 6 starts a merge conflict",
		issues + `{"id":"s-4","tit`:               "line 6 is not valid JSON",
		issues + `{"id":"s-4","priority":"high"}`: `line 6: the value at "/priority"`,
		"[" + issues:      "a JSON array",
		issues + "\xe9\n": "not UTF-8",
	} {
		if _, err := bridgetest.Read(t, beads.Format, bridgetest.Folder(t, map[string]string{"issues.jsonl": text})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, not %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) { bridgetest.Fuzz(f, beads.Format, issues) }
