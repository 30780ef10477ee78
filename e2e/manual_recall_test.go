//go:build unix

package e2e

import (
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// past writes a session of Claude Code that took place so many days ago.
func (s shop) past(days int, request string) *agenttest.Transcript {
	session := agenttest.Claude(s, s.home, s.dir)
	session.Now = time.Now().AddDate(0, 0, -days)
	return session.User(request)
}

// The examples of past sessions.
var recallExamples = []example{
	{page: "why.md", start: "$ baton why", try: func(s shop, _ string) {
		const line = "rows := after(cursor)"
		s.file("orders/history.go", line+"\n")
		s.past(0, "page 2 still takes a second").Say("The time goes into OFFSET.").Replace("orders/history.go", "", line)
		s.follow("baton why orders/history.go:1",
			"written by claude", "it added this very text", "page 2 still takes a second", "The time goes into OFFSET.")
	}},
	{page: "recall.md", start: "baton search", try: func(s shop, text string) {
		s.past(5, "No Redis, please").Edit("db/pool.go").Say("A higher limit on the pool did not help.")
		found := []string{"A higher limit on the pool", "asked: No Redis, please", "(user, trail of claude"}
		lines := s.lines(text, 4)
		s.follow(lines[0], found[:2]...)
		s.follow(lines[1], found[2])
		s.follow(lines[2], found[0])
		s.follow(s.fill(lines[3], "2026-01-31", "2001-01-31"), found[0])
	}},
	{page: "recall.md", start: "baton review", try: func(s shop, text string) {
		for i, rule := range []string{"Always use tabs.", "Never rebase.", "Never touch generated/.", "Never sign commits."} {
			s.past(30-i, rule)
			s.run("baton", "search", "rule") // which numbers the sessions in this order
		}
		s.file("generated/api.go", "")
		sh := s.start(text + "baton log\n")
		sh.answer("[q]uit ", "s")
		sh.answer("[q]uit ", "s")
		s.shows(sh.answer("[q]uit ", "h"), "Never touch generated/.", "[h]old edits")
		sh.answer("[q]uit ", "d")
		sh.ends("1 kept, 1 dropped, 2 left for later", "Always use tabs. (user)", "Never touch generated/. (user, refuses edits)")
		s.follow("baton review", "nothing waits for review")
	}},
	{page: "recall.md", start: "baton: this is from", why: "it is what a hook says, which the tests of package hooks check"},
	{page: "recall.md", start: "baton sessions --forget", try: func(s shop, text string) {
		s.past(5, "Feed the zebra")
		s.follow("baton search zebra\n"+text+"baton search zebra", "Feed the zebra", "forgot the claude session", "nothing matches")
	}},
	{page: "recall.md", start: "[history]", try: func(s shop, text string) {
		settings := s.settings(text)
		if !settings.Excludes(filepath.Join(s.home, "clients/acme/web")) || settings.Excludes(s.dir) {
			s.Errorf("it excludes %q", settings.History.Exclude)
		}
	}},
}
