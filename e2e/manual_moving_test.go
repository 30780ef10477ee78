//go:build unix

package e2e

import (
	"archive/zip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
	"github.com/baton/baton/internal/ops/view"
)

// The examples of files that leave a clone, or come into one.
var movingExamples = []example{
	{page: "moving.md", start: "baton export -o handoff.json", try: func(s shop, text string) {
		lines, other := s.lines(text, 2), s.clone(".")
		s.session()
		s.file("db/schema.sql", "CREATE INDEX by_user ON orders (user_id);\n")
		s.follow(lines[0], "exported the task")
		s.give("handoff.json", other)
		other.follow(lines[1]+"cat db/schema.sql; baton pass", "CREATE INDEX", shopRequest)
	}},
	{page: "moving.md", start: "handoff:", try: func(s shop, text string) {
		s.file("bundle.yaml", text)
		s.follow("baton import bundle.yaml; baton brief", "5 added", "Order history under 50 ms", "Add the index", "look at the sort", "Do not modify the payment path",
			"Raise the pool limit", "it was never saturated", "UNCONFIRMED finding “The join takes 800 ms”")
	}},
	{page: "chats.md", start: "baton import --clipboard", try: func(s shop, text string) {
		s.follow("baton import --clipboard || true", "no clipboard program", "baton import -")
		s.must(os.WriteFile(filepath.Join(s.home, "../.bin/pbpaste"), []byte("#!/bin/sh\ncat copied\n"), 0o700))
		text = s.fill(text, "pass codex", "pass")
		s.file("copied", "Sure:\n\n## Order history\n- Add the index on user_id\n")
		s.follow(text, "Imported the summary", "| - Add the index on user_id")
		s.file("copied", "Here it is:\n```yaml\nhandoff:\n  task: Page by a cursor\n```\nAnything else?")
		s.follow(text, "1 added", "Page by a cursor")
	}},
	{page: "chats.md", start: "baton import export.zip", try: func(s shop, text string) {
		var b strings.Builder
		archive := zip.NewWriter(&b)
		w, err := archive.Create("conversations.json")
		s.must(err)
		_, err = io.WriteString(w, `[{"uuid": "c1", "name": "Slow orders", "chat_messages": [{"sender": "human", "text": "Speed it up"}]}]`)
		s.must(errors.Join(err, archive.Close()))
		s.file("export.zip", b.String())
		lines := s.lines(text, 2)
		s.follow("set +e\n"+lines[0]+"echo status $?", "c1  Slow orders", "status 2")
		s.follow(lines[1]+"baton pass", "Imported 1 message", "> Speed it up")
	}},
	{page: "moving.md", start: "baton export --for ", try: func(s shop, text string) {
		lines, delegate := s.lines(text, 4), s.clone(".")
		s.add("goal", "Order history under 50 ms")
		s.follow(lines[0], "waits")
		s.give("index.json", delegate)
		delegate.follow(lines[1] + `baton run --claim "The index is in" -- go test ./orders` + "\n" + lines[2])
		delegate.give("reply.json", s)
		s.follow(lines[3]+"baton log --all", "The index is in", "observed", "Add the index in db/schema.sql", "closed")
	}},
	{page: "moving.md", start: "baton export --format decisions", try: func(s shop, text string) {
		s.says(view.Content{Kind: "decision", Text: "Fix it in the query"})
		s.follow(text, "exported 1 decision")
		s.run("git", "add", "DECISIONS.md")
		s.follow(text, "exported 1 decision")
		s.says(view.Content{Kind: "decision", Text: "Add a cache"})
		shop{s.as("GIT_PAGER=cat")}.follow("set +e\n"+text+"echo status $?", "Add a cache", "status 1")
	}},
	{page: "moving.md", start: "baton backup", try: func(s shop, text string) {
		lines := s.lines(text, 2)
		s.add("note", "The replica lags", "--private")
		sh := s.start(lines[0])
		sh.answer("Passphrase: ", "for the example\n")
		sh.answer("Once more: ", "for the example\n")
		sh.ends("It is encrypted")
		sh = s.clone(".").start(lines[1] + "baton log")
		sh.answer("Passphrase: ", "for the example\n")
		sh.ends("restored", "The replica lags")
	}},
	{page: "envelope.md", start: "jq -r", try: func(s shop, text string) {
		s.needs("ssh-keygen", "jq", "base64", "wc")
		fingerprint := s.sshKey(filepath.Join(s.home, "sender"))
		s.add("goal", "Order history under 50 ms")
		s.follow("baton key --ssh ~/sender.pub; baton export -o handoff.json; cat ~/sender.pub >sender.pub")
		s.follow(text, `Good "baton" signature for sender`, fingerprint)
	}},
	{page: "bridges.md", start: "baton import checkpoints", try: func(s shop, text string) {
		s.file("checkpoints.sqlite", string(s.contents(chattest.Database(s, `
			CREATE TABLE checkpoints (thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, type, checkpoint, metadata);
			CREATE TABLE writes (thread_id, checkpoint_ns, checkpoint_id, task_id, idx, channel, type, value);
			INSERT INTO checkpoints VALUES ('orders', '', '1', NULL, 'json', '{"channel_values": {"messages": [{"role": "user", "content": "Page by cursor"}]}}', '{}')`))))
		id := s.says(view.Content{Kind: "decision", Text: "Fix it in the query"})
		s.follow(text+"echo docs/adr/*; baton pass", "Nothing was changed", "langgraph", "started the task", "1 conversation", id+"-fix-it-in-the-query.md", "Page by cursor")
	}},
}
