//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The examples of installing, setting up and handing over.
var handoffExamples = []example{
	{
		page: "README.md", start: "go install",
		but: map[string]string{"go install": installsBaton, "baton pass codex": startsAClient, "baton start": startsAClient},
		try: func(s shop, text string) {
			s.session()
			s.follow(text, "Working on", "handing over the claude session", "asked the terminal to copy")
		},
	},
	{
		page: "README.md", start: "go run", but: map[string]string{"make test": "it runs this test"},
		try: func(s shop, text string) {
			s.file("examples/slow-orders.jsonl", string(s.contents("../examples/slow-orders.jsonl")))
			s.follow(s.fill(text, "go run ./cmd/baton", "baton"), "# Handoff", "## Working on")
		},
	},
	{page: "README.md", start: "## Working on", try: func(s shop, text string) {
		s.file("slow-orders.jsonl", string(s.contents("../examples/slow-orders.jsonl")))
		parts := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '…' })
		s.follow("baton pass --transcript slow-orders.jsonl", parts...)
	}},
	{page: "install.md", start: "go install", but: map[string]string{"go install": installsBaton}, try: prints("baton version ")},
	{page: "install.md", start: "source <(", try: func(s shop, text string) {
		s.follow(text+"complete -p baton", "-F __start_baton baton")
	}},
	{page: "setup.md", start: "baton init --dry-run", try: func(s shop, text string) {
		s.must(os.MkdirAll(filepath.Join(s.home, ".gemini"), 0o700))
		s.follow(text, "+++ ", "create  .gemini/settings.json", "create  .claude/settings.json", "delete  .claude/settings.json", "create  ~/.gemini/settings.json")
		if left := s.run("git", "status", "--short"); left != "" {
			s.Errorf("it leaves:\n%s", left)
		}
	}},
	{
		page: "handoffs.md", start: "baton pass codex",
		but: map[string]string{
			"baton pass codex  ": startsAClient, "baton pass gemini": startsAClient, "baton pass codex --edit": startsAClient,
			"baton pass claude": startsAClient, "baton pass codex -- ": startsAClient,
		},
		try: func(s shop, text string) {
			s.session()
			s.follow(text, shopRequest, "FAILING `go test ./orders`", "asked the terminal to copy")
		},
	},
	{page: "limits.md", start: "baton start", why: startsAClient},
	{page: "limits.md", start: "baton: press", why: "TestStartKeepsTheTerminalSane sees this line"},
	{page: "tasks.md", start: "baton task slow-orders", try: func(s shop, text string) {
		s.follow(text, "started the task slow-orders", "open", "now called slow-history", "finished the task slow-history", "finished 0 tasks")
	}},
	{
		page: "relay.md", start: "baton add goal", but: map[string]string{"baton relay": startsAClient},
		try: func(s shop, text string) {
			s.follow(text+"baton brief", "## Goal", "Move the orders table", "## Checks", "make test")
		},
	},
	{
		page: "distill.md", start: "baton distill",
		but: map[string]string{"baton distill --with": startsAClient, "baton pass codex": startsAClient},
		try: func(s shop, text string) {
			s.session()
			const found = `{"entries": [{"kind": "decision", "text": "Index user_id", "quote": "An index on user_id will do it."}]}`
			url := s.model(exchange{shopRequest, fmt.Sprintf(`{"choices": [{"message": {"content": %q}}]}`, found)})
			sh := s.start(s.fill(text, "http://localhost:11434", url))
			sh.answer(shopRequest, "")
			s.shows(sh.answer("[q]uit ", "a"), "Index user_id", "An index on user_id will do it.")
			sh.ends("1 approved")
			s.shows(s.run("baton", "log"), "Index user_id", "approved")
		},
	},
}
