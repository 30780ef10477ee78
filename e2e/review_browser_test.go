//go:build browser

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/ops/view"
)

func (c checkout) has(text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			c.Errorf("%q present: %v, in:\n%s", part, absent, text)
		}
	}
}

func TestBrowserApprovesWhatAnAgentProposes(t *testing.T) {
	c := newCheckout(t)
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.await("#empty", "baton start")
	for page, advice := range map[string]string{"timeline": "No work", "sessions": "No sessions", "search": "Ask a question", "review": "baton review --policy"} {
		b.open(pages + page)
		b.await("#empty", advice)
	}
	b.open(pages + "review")
	do(b, chromedp.Evaluate[bool]("window.neverReloaded = true"))

	agent, err := sdk.NewClient(&sdk.Implementation{Name: "claude-code"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: c.command("baton", "mcp")}, nil)
	c.must(err)
	defer func() { _ = agent.Close() }()
	call := func(tool string, arguments map[string]any) string {
		r, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil || r.IsError {
			t.Fatalf("%+v, error %v", r, err)
		}
		return r.Content[0].(*sdk.TextContent).Text
	}
	call("record", map[string]any{"kind": "decision", "text": "Fix it in the query", "why": "no new service"})
	c.has(call("get_brief", nil), "Fix it in the query", "proposed", "!approved")

	b.await(".card.active", "Fix it in the query", "no new service")
	b.await("nav", "Review 1")
	b.press("a")
	b.await("#toast", "Approved decision")
	b.await("#empty", "Nothing waits")
	b.until("window.neverReloaded")
	c.has(call("get_brief", nil), "Fix it in the query", "(approved", "!proposed")
}

func TestBrowserReviewsByKeyboard(t *testing.T) {
	c := newCheckout(t)
	var ids []string
	for i := range 7 {
		ids = append(ids, c.add("decision", fmt.Sprint("Proposal ", i)))
	}
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.open(pages + "review")

	// What is being typed outlives an update, and its letters are no verdicts.
	b.await(".card.active", "Proposal 6")
	b.press("rtoo ")
	c.add("decision", "A latecomer")
	b.await(".card", "A latecomer")
	b.press("dear, and a hassle\r")
	b.await(".card.active", "Proposal 5")
	c.has(c.run("baton", "show", ids[6]), "rejected", "too dear, and a hassle")

	b.press("e" + kb.End + " in my words")
	b.press("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl))
	b.await(".card.active", "Proposal 4")
	c.has(c.run("baton", "log"), " Proposal 5 in my words (user)", "!Proposal 5 (")

	b.press("xjx")
	b.await("#selected", "2 selected")
	b.press("a")
	b.await("#toast", "Approved 2 entries")
	c.has(c.run("baton", "log"), "Proposal 4 (approved)", "Proposal 3 (approved)", "Proposal 2 (agent, proposed)")

	// A proposal that changes loses its place in the selection.
	b.await(".card.active", "Proposal 2")
	b.press("x")
	rule := c.says(view.Content{Kind: "decision", Text: "The rule"})
	c.add("decision", "Proposal 2", "--supersedes", rule)
	b.await(".card", "Proposal 2", "Would replace", "The rule")
	b.await("#selected", "Select all")

	b.press("*rnone of these\r")
	b.await("#toast", "Rejected 4 entries")
	c.has(c.run("baton", "log"), "The rule (user)", "!proposed")
}

func TestBrowserSettlesDisputes(t *testing.T) {
	c := newCheckout(t)
	old := c.add("note", "Deploy on Fridays")
	c.add("note", "Deploy on Mondays", "--supersedes", old)
	c.add("note", "Deploy any day", "--supersedes", old)
	_ = c.command("baton", "redact", c.says(view.Content{Kind: "note", Text: "The door's code is under the mat"})).Run() // it only asks
	c.run("baton", "effect", "begin", "mail-1")
	c.run("baton", "effect", "begin", "mail-2")
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.await("#alerts", "mail-1", "mail-2", "Conflict", "Deploy on Mondays")
	b.open(pages + "review")

	b.await(".card.active", "mail-2")
	b.press("d")
	b.await(".card.active", "mail-1")
	b.press("nthe outbox is empty\r")
	b.await(".card.active section:first-child", "Deploy on Mondays")
	b.press("2")
	b.await(".card.active", "asks to redact")
	c.has(c.run("baton", "effect", "list", "--json"), `"state": "done"`, `"state": "not-done"`, "the outbox is empty")
	c.has(c.run("baton", "log"), "Deploy any day", "!Mondays", "!CONFLICT")

	// An erasure cannot be undone, so one key is not enough.
	b.press("*a")
	b.await("details[open]", "for good")
	c.has(c.run("baton", "log"), "under the mat")
	b.press("\r")
	b.await("#empty", "Nothing waits")
	c.has(c.run("baton", "log", "--all"), "!under the mat")
}

func TestBrowserReviewsWithoutScripts(t *testing.T) {
	c := newCheckout(t)
	c.add("decision", "Fix it in the query")
	link, pages := c.ui()
	b := newBrowser(t)
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.visit(link)
	b.visit(pages + "review")
	do(b, chromedp.Click(chromedp.CSS(".card .primary")))
	b.await(".porch", "Approved decision", "Back to the review")
	c.has(c.run("baton", "log"), "Fix it in the query (approved)")
}

func TestBrowserShowsRightToLeftTextInOrder(t *testing.T) {
	c := newCheckout(t)
	c.add("goal", "בלי Redis בכלל")
	link, _ := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.until(`(([first, last]) => first > last)([0, 10].map(at => {
		const range = new Range(), text = document.querySelector("h1 a").firstChild;
		range.setStart(text, at), range.setEnd(text, at + 1);
		return range.getBoundingClientRect().x;
	}))`)
}
