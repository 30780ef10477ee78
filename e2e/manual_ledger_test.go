//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/view"
)

// The examples of recording in one clone: entries, review, evidence, effects, memory and secrets.
var ledgerExamples = []example{
	{page: "README.md", start: "baton add dead-end", try: func(s shop, text string) {
		s.add("decision", "Add a cache")
		sh := s.start(text)
		s.shows(sh.answer("[q]uit ", "a"), "Raise the pool limit", "Add a cache")
		sh.ends("1 approved")
	}},
	{page: "README.md", start: "baton run --claim", try: func(s shop, text string) {
		s.session()
		s.follow(text, "PASSED", "sent", `"release-1.4-mail" is done`, "exported the task")
		s.clone(".").follow("baton import ../shop/task.json; baton log", "Order history is under 50 ms")
	}},
	{page: "hooks.md", start: "baton add constraint", try: func(s shop, text string) {
		plain := s.says(view.Content{Kind: "constraint", Text: "Leave payments alone", On: []string{"payments"}})
		held := s.says(view.Content{Kind: "constraint", Text: "Leave the schema alone", On: []string{"db"}, Hold: true})
		s.follow(s.fill(text, "5d21f8c3", plain, "88ac03fe", held)+"baton log",
			"Leave the schema alone (user)", "Leave payments alone (user, refuses edits)", "Never touch generated code (user, refuses edits)")
	}},
	{page: "projects.md", start: "baton search --everywhere", try: func(s shop, text string) {
		s.add("note", "The orders page is slow")
		s.follow(text, "@shop", "The orders page is slow")
	}},
	{page: "projects.md", start: `baton add constraint "Answer`, try: func(s shop, text string) {
		s.follow(text, "Answer in English (user, for all projects)")
	}},
	{page: "ledger.md", start: `baton add constraint "Do not`, try: func(s shop, text string) {
		cache, index := s.says(view.Content{Kind: "decision", Text: "Add a cache"}), s.add("todo", "Add the index")
		s.follow(s.fill(text, "88ac03fe", cache, "5d21f8c3", index)+"baton log --all",
			"Fix it in the query", "Raise the pool limit", "Do not modify the payment path", "Add the index", "closed", "Add a cache", "superseded")
	}},
	{page: "ledger.md", start: "baton review", try: func(s shop, text string) {
		query, cache := s.add("decision", "Fix it in the query"), s.add("decision", "Add a cache")
		sh := s.start(s.fill(text, "88ac03fe", query, "5d21f8c3", cache))
		sh.answer("[q]uit ", "q")
		sh.ends("2 left for later")
		s.add("note", "The replica lags")
		s.shows(s.run("baton", "log", "--all"), "The replica lags (agent, proposed)", "Add a cache (agent, rejected)", "Fix it in the query (approved)")
	}},
	{page: "ledger.md", start: `{"kind":"goal"`, try: func(s shop, text string) {
		s.file("entries.jsonl", text)
		s.follow("baton import entries.jsonl; baton brief; baton why db/schema.sql", "2 added", "Order history under 50 ms", "go test ./orders passes", "The replica lags", "The replica lags")
	}},
	{page: "format.md", start: `{"kind":"note"`, try: func(s shop, text string) {
		body, id, _ := strings.Cut(strings.TrimSpace(text), "\n")
		s.shows(fmt.Sprintf("%x", sha256.Sum256([]byte(body))), id)
		s.follow(`baton add note "Use the index" --json`, id)
	}},
	{page: "evidence.md", start: "baton run --claim", try: func(s shop, text string) {
		s.follow(text+"baton log", "PASSED", "Order history is under 50 ms", "verified")
	}},
	{page: "evidence.md", start: "baton add check", try: prints("is verified", "finished the task")},
	{page: "effects.md", start: "baton once release", try: func(s shop, text string) {
		s.follow(text, "sent", `"release-1.4-mail" is done`)
		s.follow(text, "sent", "nothing was run")
	}},
	{page: "effects.md", start: "baton once tag-1.4", try: func(s shop, text string) {
		s.origin()
		s.run("git", "tag", "v1.4")
		s.run("baton", "effect", "begin", "tag-1.4")
		s.run("baton", "effect", "begin", "release-1.4-mail")
		s.run("baton", "effect", "begin", "refund-8841")
		s.follow(text, "[new tag]", `"tag-1.4" is done`, `"release-1.4-mail" is done`, `"refund-8841" did not happen`)
	}},
	{page: "effects.md", start: "baton effect begin", try: prints("go ahead", "is done", "refund-8841 · Refund order 8841")},
	{page: "memory.md", start: "$ echo", try: func(s shop, text string) {
		command, reply, _ := strings.Cut(strings.TrimPrefix(text, "$ "), "\n")
		s.follow(command, reply)
	}},
	{page: "memory.md", start: "baton search index", try: func(s shop, text string) {
		s.needs("jq")
		s.follow(`echo '{"command": "create", "path": "/memories/db.md", "file_text": "Use the index"}' | baton memory`)
		id := strings.Fields(s.run("baton", "log", "--kind", "value"))[0]
		s.follow(s.fill(text, "5d21f8c3", id), "/memories/db.md", "/memories/db.md", "/memories/db.md", "\nUse the index", "erased")
	}},
	{page: "secrets.md", start: "baton search swordfish", try: func(s shop, text string) {
		s.run("baton", "pass", "--transcript", agenttest.Claude(s, s.home, s.dir).User("Log in with swordfish").Path)
		id := s.add("note", "The password is swordfish")
		s.add("note", "Try marlin77 at the door") // the test's folder has the other word in its name
		sh := s.start(s.fill(text, "5d21f8c3", id, "t3.41", "t1.1"))
		s.shows(sh.answer("(it is not shown): ", "marlin77\n"), id, "t1.1", "erased", "erased")
		s.shows(sh.answer("[y]es [n]o ", "y"), "Try [redacted] at the door")
		sh.ends("erased the string from 1 entry")
		if found := s.run("baton", "search", "swordfish", "--all"); strings.Contains(found, "swordfish") {
			s.Errorf("it is still there:\n%s", found)
		}
	}},
}
