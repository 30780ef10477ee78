package ops_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton/internal/ops/query"
)

func TestTheTimelineComesInPages(t *testing.T) {
	p := newProject(t)
	p.add(p.agent("codex", "early"), draft("note", "The first"))
	time.Sleep(2 * time.Millisecond) // events have times in milliseconds
	p.crowd(450)
	time.Sleep(2 * time.Millisecond)
	p.add(p.agent("claude", "late"), draft("note", "The last"))

	var pages []string
	for before := (time.Time{}); len(pages) < 3; {
		page, err := query.TimelineOf(t.Context(), p.person(), before)
		p.must(err)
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
