//go:build browser

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/briefing"
)

// The pages that show the work itself, with nothing recorded.

const (
	paymentsRule = "Do not touch payments."
	offsetLesson = "The cause is that OFFSET reads every row that it skips."
)

func (c checkout) slowOrders() {
	c.file("orders.go", "package shop")
	agenttest.Claude(c, c.home, c.dir).User("Page 2 of the orders is slow. "+paymentsRule).
		Run("grep -r OFFSET .", 0, "orders.go").Say(offsetLesson).Edit("orders.go").
		Run("go test ./orders", 1, "--- FAIL: TestPageParam").Limit()
}

// goTo presses j until an item is the active one.
func (b browser) goTo(selector string) {
	b.Helper()
	for range b.count("[data-item]") {
		if b.count(selector+".active") > 0 {
			return
		}
		b.press("j")
	}
	b.await(selector + ".active")
}

// isAt waits for the reader to show a step that was asked for, within the window.
func (b browser) isAt(phrase string) {
	b.Helper()
	b.await(".asked", phrase)
	b.until("(box => box.height > 0 && box.top >= 0 && box.top < innerHeight)(document.querySelector('.asked').getBoundingClientRect())")
}

func (c checkout) personsBrief() string {
	brief, err := briefing.Current(c.Context(), c.person(), briefing.Options{})
	c.must(err)
	return brief.Text
}

func TestBrowserCorrectsTheBrief(t *testing.T) {
	c := newCheckout(t)
	c.slowOrders()
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.await("#live", "Page 2 of the orders", "usage limit")
	b.await("#results", "go test ./orders", "TestPageParam", "failing")
	b.await("#files", "orders.go", "not committed")
	if b.text("#brief-text") != c.personsBrief() {
		t.Errorf("the brief is not that of baton brief:\n%s", b.text("#brief-text"))
	}

	b.goTo("#rules .point")
	b.press("s")
	b.await("#brief-text", "!payments", "Page 2")
	b.clickOn("#struck summary")
	b.clickOn("#struck button")
	b.await("#brief-text", paymentsRule)
	b.clickOn("#lessons [formaction=strike]")
	b.await("#brief-text", "!reads every row")
	c.has(c.run("baton", "pass"), paymentsRule, "!reads every row")

	b.open(pages)
	b.goTo("#rules .point")
	b.press("p")
	b.await("#rules", "kept")
	c.has(c.run("baton", "log"), paymentsRule+" (user")
	b.clickOn("#results a.ref")
	b.isAt("go test ./orders")

	c.run("baton", "task", "other")
	c.run("baton", "task", "--done", "--force")
	b.open(pages)
	if b.text("#brief-text") != c.personsBrief() {
		t.Errorf("after the task is done, the brief is:\n%s", b.text("#brief-text"))
	}
}

func TestBrowserReadsALongSession(t *testing.T) {
	c := newCheckout(t)
	s := agenttest.Claude(c, c.home, c.dir)
	for i := range 50 {
		s.User(fmt.Sprint("Tidy part ", i))
		for j := range 98 {
			s.Run(fmt.Sprint("make part", i, "-", j), 0, "")
		}
		code := "done"
		if i == 37 {
			code = "zeppelins"
		}
		s.Say(fmt.Sprintf("Part %d is **tidy**.\n\n```\n%s\n```", i, code))
	}
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.press("ge")
	b.await("html[data-pulse] #sessions", "5,000 steps")
	b.press("jo")
	b.await("html[data-pulse] .exchange", "Tidy part 0", "98 commands")
	if b.count(".work[open]") != 0 || b.count(".step") > 1000 || b.count("#contents li") != 50 || b.text(".answer p.text strong") != "tidy" {
		t.Errorf("it shows %d steps, and %d requests in its contents", b.count(".step"), b.count("#contents li"))
	}
	b.press("jo")
	b.await(".work[open]", "make part0-97")
	b.clickOn("#later a")
	b.isAt("Tidy part 10")

	b.open(pages + "search?q=zeppelin")
	b.await("#found mark", "zeppelins")
	b.press("jo")
	b.isAt("Part 37")
	b.open(pages + "entry?id=t1.2345")
	b.isAt("make part23-43")
	b.open(pages + "timeline")
	b.clickOn(".stint a")
	b.await(".exchange", "Tidy part 0")
}

func TestBrowserFiltersASearch(t *testing.T) {
	c := newCheckout(t)
	c.slowOrders()
	c.run("baton", "pass")
	agenttest.Codex(c, c.home, c.dir, nil).User("Translate the mails about orders").Say("They are translated.")
	c.run("baton", "task", "claims")
	for i := range 9 {
		c.add("finding", fmt.Sprint("Guess ", i))
	}
	c.run("baton", "run", "--claim", "git runs", "--", "git", "version")
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.clickOn("#claims-unconfirmed .more a")
	b.await("#found", "Guess 0", "Guess 8", "!git runs")
	b.open(pages + "search?standing=verified")
	b.await("#found", "git runs", "!Guess")

	b.open(pages + "search?q=orders&by=user")
	b.await("#found", "Page 2 of the", "Translate the mails")
	b.open(pages + "search?q=orders&from=codex")
	b.await("#found", "!Page 2 of the", "Translate the mails")
	b.open(pages + "search?q=orders&task=" + do(b, chromedp.Evaluate[string](
		`[...document.querySelectorAll("[name=task] option")].find(o => o.text.includes("Page 2")).value`)))
	b.await("#found", "Page 2 of the", "!Translate the mails")
}

func TestBrowserListsAllProjects(t *testing.T) {
	c := newCheckout(t)
	blog := filepath.Join(c.home, "blog")
	c.run("git", "init", "-q", blog)
	agenttest.Claude(c, c.home, blog).User("Write of the zeppelin").Say("Which one?")
	c.slowOrders()
	link, _ := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.press("gp")
	b.await("html[data-pulse] #projects", "Page 2 of the orders", "1 failing", "Write of the zeppelin", "waits for your answer")
	do(b, chromedp.Evaluate[chromedp.Void](`[...document.querySelectorAll("#projects a")].find(a => a.text === "blog").id = "blog"`))
	b.clickOn("#blog")
	b.await("#live", "Write of the zeppelin")
	b.await("main", "!Page 2")
}

func TestBrowserDrawsOnlyIdleTimeAsIdle(t *testing.T) {
	c := newCheckout(t)
	start := time.Now().AddDate(0, 0, -9)
	long := agenttest.CodexAt(c, c.home, c.dir, start, nil).User("Port the tests")
	for i := range 72 {
		long.Now = start.Add(time.Duration(i+1) * 10 * time.Minute)
		long.Run(fmt.Sprint("make test", i), 0, "")
	}
	long.Say("They are ported.")
	agenttest.CodexAfter(c, long, long, long.Lines(), true).User("Try it another way").Say("It works too.")
	link, pages := c.ui()
	b := newBrowser(t)
	b.become(360, 700, "light")
	b.open(link)
	b.open(pages + "timeline")
	b.await("#stints", "Port the tests", "12 h", "Try it another way")
	if b.count(".stint") != 2 || b.count(".fold") != 1 {
		t.Errorf("it has %d sessions and %d folds", b.count(".stint"), b.count(".fold"))
	}
	b.until(`[...document.querySelectorAll("[data-clock]")].map(t => t.getBoundingClientRect())
		.every((box, i, all) => i === 0 || all[i-1].right < box.left)`)
}
