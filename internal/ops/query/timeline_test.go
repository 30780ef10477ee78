package query_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/query"
)

func TestTheTimelineComesInPages(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Agent("codex", "early"), opstest.Draft("note", "The first"))
	time.Sleep(2 * time.Millisecond) // events have times in milliseconds
	p.Crowd(450)
	time.Sleep(2 * time.Millisecond)
	p.Add(p.Agent("claude", "late"), opstest.Draft("note", "The last"))

	var pages []string
	for before := (time.Time{}); len(pages) < 3; {
		page, err := query.TimelineOf(t.Context(), p.Person(), before)
		p.Must(err)
		var who []string
		for _, s := range page.Stints {
			who = append(who, s.Who)
		}
		if pages, before = append(pages, fmt.Sprint(who)), page.Earlier; before.IsZero() {
			break
		}
	}
	if got := fmt.Sprint(pages); got != "[[People Claude Code] [Codex]]" {
		t.Errorf("the pages have %s", got)
	}
}
