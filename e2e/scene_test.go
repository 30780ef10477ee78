//go:build browser

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/view"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this `folder`")

// scene fills a checkout with two days' work by three agents. It returns a decision
// that has a history, and a claim that has a receipt.
func (c checkout) scene() (decision, claim string) {
	c.file("db/schema.sql", "create table orders (user_id bigint, created_at timestamptz);")
	c.file("test", `#!/bin/sh
[ "$1" = mobile ] && { echo "--- FAIL: TestOrdersPageParam (0.02s)"; echo "    page=2 returned the first page"; exit 1; }
echo "ok  shop/$1  0.41s"`)
	c.run("git", "add", ".")
	c.run("git", "commit", "-qm", "Add the schema")
	c.run("baton", "task", "slow-orders")
	start := time.Now().Add(-21 * time.Hour)
	at := func(s *agenttest.Transcript, minutes int) *agenttest.Transcript {
		s.Now = start.Add(time.Duration(minutes) * time.Minute)
		return s
	}
	first := agenttest.Claude(c, c.home, c.dir)
	at(first, 0).User("/orders takes 900 ms. Find out why, and leave payments/ alone.").Run("./test orders", 0, "ok")
	at(first, 38).Message("user", "The join is slow.", agenttest.Object{"isCompactSummary": true})
	at(first, 50).User("no redis, we don't want another service").Edit("orders/history.go")
	at(first, 71).Limit()
	brief := c.run("baton", "pass", "--session", first.ID)
	second := agenttest.Claude(c, c.home, c.dir)
	at(second, 1130).User(brief).Edit("db/schema.sql")
	at(second, 1190).Run("./test orders", 0, "ok") // and it is killed
	brief = c.run("baton", "pass", "--session", second.ID)
	aside := agenttest.Gemini(c, c.home, c.dir)
	at(aside, 1150).User("Translate the order emails")
	at(aside, 1215).Say("Done.")
	third := agenttest.CodexAt(c, c.home, c.dir, start.Add(1200*time.Minute), nil)
	at(third, 1200).User(brief).Say("I will add the index.")
	at(third, 1255).User("paging by cursor is fine, but the mobile app still sends ?page=N so that has to keep working").Say("Understood.")

	codex := c.as("CODEX_THREAD_ID=" + third.ID)
	c.says(view.Content{Kind: "goal", Text: "Order history under 50 ms at p99", DoneWhen: "all three checks pass"})
	c.says(view.Content{Kind: "constraint", Text: "Do not modify the payment path", On: []string{"payments"}})
	for _, check := range [][2]string{{"History loads in under 50 ms", "orders"}, {"The API's tests pass", "api"}, {"The mobile app's paging still works", "mobile"}} {
		c.says(view.Content{Kind: "check", Text: check[0], Command: "./test " + check[1]})
	}
	codex.run("baton", "run", "--claim", "The join takes 800 of the 950 ms", "--on", "db", "--", "./test", "explain")
	c.file("db/schema.sql", "create index on orders (user_id, created_at);")
	codex.run("baton", "run", "--claim", "The index brings the join to 12 ms", "--on", "db", "--", "./test", "index")
	claim = codex.add("finding", "The index brings the join to 12 ms", "--on", "db")
	codex.run("baton", "run", "--", "./test", "orders")
	codex.run("baton", "run", "--", "./test", "api")
	_ = codex.command("baton", "run", "--", "./test", "mobile").Run() // it fails
	codex.add("dead-end", "Raise the pool limit", "--observed", "p99 moved 2 ms", "--why", "the pool was never saturated")
	cache := codex.add("decision", "Cache order history in Redis", "--why", "the query is slow")
	decision = codex.add("decision", "Fix it in the query, with an index", "--why", "no new service", "--supersedes", cache, "--because", claim)
	_, err := entries.Approve(c.Context(), c.person(), decision)
	c.must(err)
	paging := c.says(view.Content{Kind: "decision", Text: "Page by offset, with ?page=N", Why: "every client uses it"})
	codex.add("decision", "Page by a cursor, and translate ?page=N into one", "--why", "offsets scan every earlier row", "--supersedes", paging, "--because", decision)
	codex.add("constraint", "Keep the page parameter until the mobile app is updated", "--on", "api")
	codex.add("next", "Translate ?page=N into a cursor in api/orders.go", "--command", "./test mobile", "--pass-means", "old clients still work", "--fail-means", "look at the sort order")
	codex.add("todo", "Drop the old index on user_id")
	codex.run("baton", "effect", "begin", "notify-oncall", "--target", "#oncall")
	return decision, claim
}

func TestBrowserShowsTheWork(t *testing.T) {
	c := newCheckout(t)
	decision, claim := c.scene()
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.await("#goal", "Order history under 50 ms at p99", "all three checks pass")
	b.await("#next", "Translate ?page=N")
	b.await("#checks", "2 of 3 pass", "refuted")
	b.await("#claims-stale", "The join takes", "db/schema.sql")
	b.await("#claims-verified", "The index brings", "./test index")
	b.await("#claims-unconfirmed", "Raise the pool limit")
	b.await("#alerts", "notify-oncall", "2 proposals")
	brief := c.run("baton", "brief")
	if shown := b.text("#brief-text"); shown != brief || !strings.Contains(strings.ReplaceAll(b.text("#brief .meta"), ",", ""), fmt.Sprint(len(brief), " bytes")) {
		t.Errorf("the page's brief (%s) is not that of baton brief:\n%s\n%s", b.text("#brief .meta"), shown, brief)
	}
	b.press("c")
	b.await("#toast", "Copied")
	if _, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-read"}, Setting: cdpbrowser.PermissionSettingGranted,
	}); err != nil {
		t.Fatal(err)
	}
	if copied := do(b, chromedp.Evaluate[string]("navigator.clipboard.readText()", chromedp.EvalAwaitPromise)); copied != brief {
		t.Errorf("the clipboard has %q", copied)
	}

	b.press("gr")
	b.await(".card", "Page by a cursor", "Would replace", "Page by offset", "the mobile app still sends")
	b.open(pages + "timeline")
	for selector, want := range map[string]int{".lane": 4, ".stint": 4, ".handover": 2, ".badge.compaction": 1, ".badge.limit": 1, ".badge.crash": 1, ".badge.handoff": 2, ".fold": 1} {
		if got := b.count(".chart " + selector); got != want {
			t.Errorf("the timeline has %d of %s, not %d", got, selector, want)
		}
	}
	b.open(pages + "entry?id=" + decision)
	b.await("#approval", "by a person")
	b.await("#graph", "Cache order history in Redis", "replaces", "rests on", "./test index", "Page by a cursor")
	b.open(pages + "entry?id=" + claim)
	b.await(".receipt pre", "ok  shop/index")
	b.press("/")
	b.until("document.activeElement.id === 'q' && document.documentElement.dataset.pulse")
	b.press("redis\r")
	b.await("#found", "we don't want another service", "!Cache order history")
	b.open(pages + "search?q=redis&status=superseded")
	b.await("#found", "Cache order history", "!another service")

	backgrounds := map[string]bool{}
	for name, page := range map[string]string{"now": "", "review": "review", "timeline": "timeline", "decision": "entry?id=" + decision, "claim": "entry?id=" + claim, "search": "search", "session": "session?id=t1"} {
		for _, screen := range []struct {
			width  int64
			scheme string
		}{{1280, "light"}, {1280, "dark"}, {360, "light"}} {
			b.become(screen.width, 860, screen.scheme)
			b.open(pages + page)
			if width := do(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")); width > screen.width {
				t.Errorf("%s is %d wide on a screen of %d", name, width, screen.width)
			}
			backgrounds[do(b, chromedp.Evaluate[string]("getComputedStyle(document.body).backgroundColor"))] = true
			if *screenshots != "" {
				picture := map[bool]chromedp.Action[[]byte]{true: chromedp.CaptureScreenshot(), false: chromedp.FullScreenshot(100)}[screen.width > 400]
				c.must(os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", name, screen.width, screen.scheme)), do(b, picture), 0o600))
			}
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("light and dark give the backgrounds %v", backgrounds)
	}
}
