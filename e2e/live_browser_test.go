//go:build browser

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/baton/baton/internal/ops/view"
)

// reviewing opens the review page on n proposals. It returns their ids, the newest last.
func reviewing(t *testing.T, n int) (c checkout, b browser, ids []string) {
	c = newCheckout(t)
	for i := range n {
		ids = append(ids, c.add("decision", fmt.Sprint("Proposal ", i)))
	}
	link, pages := c.ui()
	b = newBrowser(t)
	b.open(link)
	b.open(pages + "review")
	b.await(".card.active", fmt.Sprint("Proposal ", n-1))
	return c, b, ids
}

// update does at once what the next pulse would.
func (b browser) update() {
	b.Helper()
	do(b, chromedp.Evaluate[chromedp.Void](`import("/assets/live.js").then(m => m.refresh())`, chromedp.EvalAwaitPromise))
}

func TestBrowserKeepsAFormWhoseProposalGoes(t *testing.T) {
	for name, keys := range map[string]string{"one": "r", "selected": "xr"} {
		t.Run(name, func(t *testing.T) {
			c, b, ids := reviewing(t, 2)
			b.press(keys + "we ")
			c.add("decision", "Second thoughts", "--supersedes", ids[1])
			b.update()
			b.press("just have a cache\r")
			b.await("#toast", "changed while you were reading")
			b.await(".card.outdated", "Proposal 1")
			b.until("document.activeElement.value.endsWith('we just have a cache')")
			c.has(c.run("baton", "log"), "!approved")

			b.press(kb.Escape)
			b.await(".card", "Second thoughts")
		})
	}
}

func TestBrowserStaysOnAProposalThatChanges(t *testing.T) {
	c, b, _ := reviewing(t, 2)
	c.add("decision", "Proposal 1", "--supersedes", c.says(view.Content{Kind: "decision", Text: "The rule"}))
	b.await(".card.active", "Proposal 1", "The rule")
}

func TestBrowserJudgesNothingOutOfSight(t *testing.T) {
	c, b, _ := reviewing(t, 12)
	b.until("(scrollTo(0, document.body.scrollHeight), scrollY > 500)")
	b.press("a")
	b.until("document.querySelector('.card.active').getBoundingClientRect().top > 0")
	b.press("ja")
	b.await("#toast", "Approved", "Proposal 10")
	c.has(c.run("baton", "log"), "Proposal 11 (agent, proposed)")
}

func TestBrowserTakesNoClickOnWhatHasJustMoved(t *testing.T) {
	c, b, _ := reviewing(t, 1)
	// hit is what a click on the first Approve would land on, the moment that a card comes.
	do(b, chromedp.Evaluate[chromedp.Void](`{
		const {x, y} = document.querySelector(".card .primary").getBoundingClientRect();
		window.under = () => document.elementFromPoint(x + 5, y + 5).tagName;
		new MutationObserver(() => window.hit ??= under()).observe(document.getElementById("main"), {childList: true});
	}`))
	c.add("decision", "A latecomer")
	b.await(".card", "A latecomer")
	if hit := do(b, chromedp.Evaluate[string]("hit")); hit == "BUTTON" {
		t.Error("a click that was meant for the first proposal would approve the latecomer")
	}
	b.until("under() === 'BUTTON'")
}

func TestBrowserReturnsToAnOpenForm(t *testing.T) {
	c, b, ids := reviewing(t, 1)
	b.press("r")
	do(b, chromedp.Click(chromedp.CSS(".card .lead")))
	b.press("ra bad idea\r")
	b.await("#toast", "Rejected")
	c.has(c.run("baton", "show", ids[0]), "a bad idea")
}

func TestBrowserEditsALongProposalWhole(t *testing.T) {
	c, b, _ := reviewing(t, 1)
	c.add("decision", strings.Repeat("A line\n", 8))
	b.await(".card", "A line")
	b.press("ke")
	b.until("document.activeElement.value.includes('A line') && document.activeElement.scrollHeight <= document.activeElement.clientHeight")
	// The plain Approve would drop the edit.
	b.press("\t\ta")
	b.until("!document.querySelector('.active [data-key=a]').checkVisibility()")
	b.press("\r")
	b.await("#toast", "Approved")
}
