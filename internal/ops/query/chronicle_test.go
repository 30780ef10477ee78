package query_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
)

func TestAChronicleTellsOfReplacementsAndConflicts(t *testing.T) {
	p := opstest.NewProject(t)
	me, agent := p.Person(), p.Agent("codex", "one")
	ids := map[string]string{}
	add := func(kind, text string, replaces ...string) {
		d := opstest.Draft(kind, text)
		for _, old := range replaces {
			d.Supersedes = append(d.Supersedes, ids[old])
		}
		ids[text] = p.Add(agent, d).ID
	}
	add("decision", "Fridays")
	add("decision", "Sundays", "Fridays")
	_, err := entries.Close(t.Context(), me, ids["Sundays"], "")
	p.Must(err)
	add("decision", "Mondays", "Fridays")
	add("decision", "Nights", "Fridays")
	add("decision", "Noons", "Fridays")
	add("decision", "Mornings", "Noons")
	_, err = entries.Reject(t.Context(), me, "nobody is awake", ids["Nights"])
	p.Must(err)
	_, err = entries.Keep(t.Context(), me, ids["Mondays"])
	p.Must(err)
	add("next", "Write it")
	add("next", "Ship it")

	for text, want := range map[string]string{
		"Fridays":  "replaced Sundays; replaced Mondays; replaced Noons",
		"Sundays":  "", // it was closed before any rival came
		"Mondays":  "outlasted Nights reject; outlasted Mornings close",
		"Mornings": "outlasted Nights reject; yielded Mondays close",
		"Noons":    "replaced Mornings",
		"Write it": "replaced Ship it",
	} {
		list, err := query.ChronicleOf(t.Context(), me, ids[text])
		p.Must(err)
		var got []string
		for _, h := range list {
			if h.Action == query.Replaced || h.Ending != "" {
				got = append(got, strings.TrimSpace(h.Action+" "+h.Target.Text+" "+h.Ending))
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: %q", text, got)
		}
	}
}
