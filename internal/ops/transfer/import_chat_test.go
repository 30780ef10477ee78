package transfer_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/transfer"
)

const chatSummary = "## 🎯 Order history\n\n**Goal:** under 50 ms.\n\n> You said: never touch payments\n\n" +
	"```sql\nCREATE INDEX by_user\n```\n\n### Next steps\n1. Add the index\n"

func TestAChatsSummaryIsInTheBriefAndNotAsTheUsers(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{
		"Sure! Here is the summary:\n\n---\n\n" + chatSummary + "\n---\n\nWould you like a shorter one?",
		"Here you go.\n\n```markdown\n" + chatSummary + "```\nGood luck!",
		chatSummary + "```yaml\ntask: build\n```\n",
		"```text\n" + strings.Replace(chatSummary, "\n", "\nTask: speed it up\n", 1) + "```",
		strings.ReplaceAll(strings.Replace(chatSummary, "## 🎯", "# Handoff:", 1), "\n", "\r\n"),
	} {
		p := opstest.NewProject(t)
		p.Claude().User("Rename the invoices table").Edit("db/invoices.sql")
		for _, want := range []int{1, 0} {
			got, err := transfer.Import(t.Context(), p.Person(), strings.NewReader(reply), transfer.ImportOptions{})
			if err != nil || got.Format != "summary" || got.Steps != want {
				t.Fatalf("got %+v, %v for:\n%s", got, err, reply)
			}
		}
		passed := p.Pass(handoff.PassOptions{})
		p.Expect(passed.Heading, "Order history")
		p.Expect(passed.Text, "| Goal: under 50 ms.", "never touch payments", "CREATE INDEX by_user", "| 1. Add the index",
			"!\n> ", "!Sure!", "!None is recorded", "!invoices")
	}
}

const chatExport = `[{"uuid": "c1", "name": "Health", "chat_messages": [{"sender": "human", "text": "My diagnosis"}]},
	{"uuid": "c2", "name": "Slow orders", "chat_messages": [{"sender": "human", "text": "Speed up /orders"},
	{"sender": "assistant", "text": "The time goes into OFFSET, so page by a cursor."}]}]`

func TestOneConversationOfAnExportIsImported(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	listed := opstest.Must(transfer.Import(t.Context(), p.Person(), strings.NewReader(chatExport), transfer.ImportOptions{}))
	if len(listed.Conversations) != 2 || listed.Sessions != 0 {
		t.Errorf("got %+v", listed)
	}
	opts := transfer.ImportOptions{Conversation: "orders"}
	opstest.Must(transfer.Import(t.Context(), p.Person(), strings.NewReader(chatExport), opts))
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "From Claude.ai", "> Speed up /orders", "“The time goes into OFFSET")
	p.Expect(p.Stored(), "!diagnosis", "!Health")

	p = opstest.NewProject(t) // an agent cannot make a file's words the user's
	opstest.Must(transfer.Import(t.Context(), p.Agent("codex", ""), strings.NewReader(chatExport), opts))
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "Imported, as the sender's user: “Speed up /orders”", "!> Speed")
}

func zipOf(name string) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	opstest.Must(archive.Create(name))
	_ = archive.Close()
	return b.String()
}

func TestARefusalNamesTheWayThatWorks(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	const clipboard, export = "baton import --clipboard", "conversations.json"
	for _, c := range []struct{ name, content, cause, way string }{
		{"https://chatgpt.com/share/1", "", "a link", clipboard},
		{"link.txt", "https://claude.ai/share/" + strings.Repeat("a", 100) + "\n", "a link", clipboard},
		{"chat.pdf", "%PDF-1.7\n\xff", "a PDF", clipboard},
		{"chat.docx", zipOf("word/document.xml"), "word processor", clipboard},
		{"chat.png", "\x89PNG\x00", "a picture", clipboard},
		{"saved.html", "<!DOCTYPE html><html>", "a web page", clipboard},
		{"chat.html", "<html><script>var jsonData = []", "shows a data export", export},
		{"users.json", `[{"uuid": "1"}]`, "holds no conversations", export},
		{"shared_conversations.json", `[{"id": "1", "conversation_id": "2", "title": "x"}]`, "holds no conversations", export},
		{"manifest-1.json", `{"data_files": [{"category": "conversations"}]}`, "only lists the parts", "conversations-000.zip"},
		{"projects-000.zip", zipOf("projects/1.json"), "has no conversations.json", "conversations-000.zip"},
		{"outer.zip", zipOf("Activity/Conversations__1.zip"), "another zip", "Activity/Conversations__1.zip"},
		{"half.zip", zipOf("conversations.json")[:40], "not downloaded whole", "download it again"},
		{"takeout.zip", zipOf("Takeout/My Activity/a.html"), "Google's export", clipboard},
		{"fenced.txt", "Here is my export:\n```json\n" + chatExport + "\n```", "not valid JSON from its start", export},
		{"word.txt", "hunter2", "it is not", clipboard},
		{"main.go", "package main\n\n// " + strings.Repeat("many words ", 20), "it is not", clipboard},
	} {
		if c.content != "" {
			p.File(c.name, c.content)
		}
		_, err := transfer.ImportPath(t.Context(), p.Person(), c.name, transfer.ImportOptions{})
		if err == nil || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), c.way) {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestAChatsHandoffFileHasItsGoalAndNoClosingOffer(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	p.File("handoff.md", chatSummary+"\nWould you like a shorter one?\n")
	opstest.Must(transfer.ImportPath(t.Context(), p.Person(), "handoff.md", transfer.ImportOptions{}))
	p.Expect(p.Brief(p.Person()), "## Goal\nunder 50 ms.", "## Next\nAdd the index", "!shorter one")
}
