//go:build browser

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/view"
)

// A hand is a person at a browser, who uses either the mouse or the keys.
type hand struct {
	browser
	mouse bool
}

// byMouseAndKeys runs a test once for each, in one browser. Such tests mostly wait, so they overlap.
func byMouseAndKeys(t *testing.T, test func(checkout, hand)) {
	t.Parallel()
	b := newBrowser(t)
	for _, way := range []string{"mouse", "keys"} {
		t.Run(way, func(t *testing.T) { test(newCheckout(t), hand{browser{t, b.ctx}, way == "mouse"}) })
	}
}

// review starts baton ui and opens its review page. It returns the folder of its pages.
func (h hand) review(c checkout) (pages string) {
	link, pages := c.ui()
	h.open(link)
	h.open(pages + "review")
	return pages
}

// cardWith is a JavaScript expression for the first card whose own text has a phrase.
func cardWith(phrase string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(".card")].find(c => c.querySelector(".lead, h1").textContent.includes(%q))`, phrase)
}

// use clicks the control that has a key, in the card with a phrase. Or it moves to that card, and presses the key.
func (h hand) use(phrase, key string) {
	h.Helper()
	h.until("%s", cardWith(phrase))
	if h.mouse {
		id := do(h.browser, chromedp.Evaluate[string](cardWith(phrase)+".id"))
		h.clickOn(fmt.Sprintf("[id=%q] [data-key=%q]", id, key))
		return
	}
	h.await(".card.active")
	h.press(strings.Repeat("k", h.count(".card")))
	h.press(strings.Repeat("j", do(h.browser, chromedp.Evaluate[int](`[...document.querySelectorAll(".card")].indexOf(`+cardWith(phrase)+")"))))
	h.press(key)
}

// submit sends the form that is open.
func (h hand) submit() {
	h.Helper()
	if h.mouse {
		h.clickOn("details[open] button")
		return
	}
	if h.count("textarea:focus") > 0 {
		h.press("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl))
		return
	}
	h.press("\r")
}

// follow opens a link.
func (h hand) follow(selector string) {
	h.Helper()
	if h.mouse {
		h.clickOn(selector)
		return
	}
	h.until("(document.querySelector(%q).focus(), true)", selector)
	h.press("\r")
}

// clickOn clicks once the page has stopped moving, as a person would.
func (b browser) clickOn(selector string) {
	b.Helper()
	b.await("body:not(.moved)")
	do(b, chromedp.Click(chromedp.CSS(selector)))
}

// picture saves the screen, if the test was asked for screenshots.
func (b browser) picture(name string) {
	b.Helper()
	if *screenshots == "" {
		return
	}
	if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), do(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
		b.Fatal(err)
	}
}

func TestBrowserTakesNoReasonForAVerdict(t *testing.T) {
	c, b, _ := reviewing(t, 3)
	b.until(`addEventListener("submit", () => window.sent = (window.sent ?? 0) + 1) ?? true`)

	hand{b, true}.use("Proposal 0", "r")
	b.until(`document.activeElement.name === "why" && %s.contains(document.activeElement)`, cardWith("Proposal 0"))
	b.press("a bad idea\ta")
	b.press("\t\ta")
	b.until(`document.activeElement.value === "a bad idea"`) // a key leads back to the form
	b.clickOn(".card .lead")
	b.press("a" + kb.Escape)

	b.press("kkxrnot these\ta" + kb.Escape + "x")
	// Words that are typed with no form open are no keys either.
	// They are made at one moment, since a busy machine could leave a pause between real keys.
	b.until(`[..."that is a waste"].map(key => new KeyboardEvent("keydown", {key, bubbles: true})).map(e => document.activeElement.dispatchEvent(e))`)
	b.until("window.sent === undefined && !document.querySelector('details[open]')")
	c.has(c.run("baton", "log"), "!approved")
}

func TestBrowserSaysWhatAVerdictDid(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		rule := c.says(view.Content{Kind: "constraint", Text: "Leave payments alone"})
		c.run("baton", "close", rule, "--why", "payments has moved")
		c.run("baton", "close", c.says(view.Content{Kind: "constraint", Text: "No new services"}), "--why", "we need a cache")
		_ = c.command("baton", "redact", c.says(view.Content{Kind: "note", Text: "The key is under the mat"})).Run() // it only asks
		pages := h.review(c)

		h.use("Leave payments", "a")
		h.await("#toast", "Closed constraint “Leave payments alone”")
		h.use("No new services", "r")
		h.press("still true")
		h.submit()
		h.await("#toast", "Turned down the request", "No new services")
		h.use("under the mat", "a")
		h.submit()
		h.await("#toast", "Erased note", "!mat", "!redacted")

		h.open(pages + "entry?id=" + rule)
		h.await("#history", "asked to close", "payments has moved", "allowed the request to close", "!approved")
	})
}

func TestBrowserNamesWhatAReplacementCompetesWith(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		old := c.says(view.Content{Kind: "decision", Text: "Page by offset"})
		cursor := c.add("decision", "Page by cursor", "--supersedes", old)
		date := c.add("decision", "Page by date", "--supersedes", old)
		day := c.add("note", "Deploy on Fridays")
		pages := h.review(c)

		h.use("Page by cursor", "a")
		h.await("#toast", "Approved decision “Page by cursor”", "!conflict")
		h.await(".card", "Page by date", "Competes with", "Page by cursor", "makes a conflict")
		h.picture("review-competes")
		h.use("Page by date", "a")
		h.await("#toast", "Approved", "now conflicts with", "Page by cursor")

		// Choose leads to its own conflict.
		c.add("note", "Deploy on Mondays", "--supersedes", day)
		c.add("note", "Deploy any day", "--supersedes", day)
		h.open(pages)
		h.await("#alerts li:nth-child(2)", "Page by cursor")
		h.follow("#alerts li:nth-child(2) a")
		h.await(".card.active", "Page by cursor", "!Mondays")
		h.use("Page by cursor", "2")
		h.await("#toast", "Kept decision “Page by date”")

		for id, says := range map[string][]string{
			old:    {"replaced by Page by cursor", "replaced by Page by date"},
			cursor: {"conflict with Page by date ended", "this entry was closed"},
			date:   {"conflict with Page by cursor ended", "that entry was closed"},
		} {
			h.open(pages + "entry?id=" + id)
			h.await("#history", says...)
			h.picture("entry-" + strings.Fields(says[1])[0])
		}
	})
}

func TestBrowserMovesLinksToAnEditedProposal(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		next := c.add("todo", "Drop the offset", "--because", c.add("decision", "Page by cursor"))
		pages := h.review(c)
		h.use("Page by cursor", "e")
		h.press(kb.End + " on created_at")
		h.submit()
		h.await("#toast", "Approved", "on created_at")
		h.open(pages + "entry?id=" + next)
		h.await("main", "Page by cursor on created_at", "!shaky premise")
		c.has(c.run("baton", "log"), "Drop the offset", "!FLAGGED")
	})
}

func TestBrowserSettlesAnEffectOnItsPage(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		c.run("baton", "effect", "begin", "mail-1")
		c.run("baton", "effect", "begin", "mail-2")
		pages := h.review(c)
		h.use("mail-1", "o")
		h.await("html[data-pulse=on] main.entry", "mail-1", "may still be running")
		h.picture("entry-effect")
		h.use("mail-1", "d")
		h.await("#toast", "Settled mail-1 as done")
		h.await(".card", "!may still be running", "!It happened")

		h.open(pages + "review")
		h.use("mail-2", "o")
		h.await("html[data-pulse=on] main.entry", "mail-2")
		h.use("mail-2", "n")
		h.press("the outbox is empty")
		h.submit()
		h.await("#history", "settled as not done", "the outbox is empty")
	})
}

func TestBrowserJudgesStandingRules(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		c.file("payments/card.go", "package payments")
		agenttest.Claude(c, c.home, c.dir).
			User("From now on, never edit payments/card.go.").Say("Understood.").
			User("From now on, always write dates in ISO form. From now on, never use tabs in YAML.").Say("Understood.").
			User("From now on, always answer in English.").Say("Understood.")
		h.review(c)
		h.await("nav", "Review 4")
		h.picture("review-rules")
		for _, v := range []struct{ rule, key, says string }{
			{"ISO form", "p", "Kept for the project"},
			{"in English", "e", "Kept for all your projects"},
			{"card.go", "h", "refuse edits"},
			{"tabs in YAML", "d", "Dropped"},
		} {
			h.use(v.rule, v.key)
			h.await("#toast", v.says, v.rule)
		}
		h.await("#empty", "Nothing waits")
		c.has(c.run("baton", "log"), "ISO form. (user)", "refuses edits", "!YAML")
		c.has(c.run("baton", "brief"), "in English", "!YAML")
	})
}

func TestBrowserOpensAReceiptAtItsEnd(t *testing.T) {
	c := newCheckout(t)
	c.run("baton", "run", "--claim", "It counts", "--", "sh", "-c", `i=0; while [ $i -lt 200 ]; do i=$((i+1)); echo line $i; done`)
	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	b.open(pages + "entry?id=" + c.add("finding", "It counts"))
	b.until(`(pre => {
		const range = new Range();
		range.selectNodeContents(pre);
		const all = range.getBoundingClientRect(), box = pre.getBoundingClientRect();
		return all.top < box.top && all.bottom <= box.bottom;
	})(document.querySelector(".receipt pre"))`)
	b.picture("entry-receipt")
}

func TestBrowserSaysThatARestartSignedItOut(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		c.add("decision", "Page by cursor")
		first := c.command("baton", "ui", "--no-open")
		link := strings.TrimSpace(c.onTerminal(first).answer("\n", ""))
		h.open(link)
		h.follow("[data-go=r]")
		h.await("html[data-pulse=on] .card.active")

		c.must(first.Process.Kill())
		h.use("Page by cursor", "a")
		h.await("#toast", "signed out", "baton ui", "link")

		address, err := url.Parse(link)
		c.must(err)
		c.terminal("ui", "--no-open", "--port", address.Port()).answer("http://", "")
		h.use("Page by cursor", "a")
		h.await("#toast", "You are signed out", "link", "Nothing was done")
		h.until(`document.querySelector("#signed-out").checkVisibility()`)
		h.picture("signed-out-ui")
		c.has(c.run("baton", "log"), "proposed")
	})
}

// The page is asked to update while the one that a verdict asked for is on its way, as a pulse does at times.
func TestBrowserRejectsOverASlowNetwork(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		c.add("decision", "Page by date")
		c.add("decision", "Page by cursor")
		link, pages := c.ui()
		direct, err := url.Parse(link)
		c.must(err)
		direct = &url.URL{Scheme: direct.Scheme, Host: direct.Host}
		forward := httputil.NewSingleHostReverseProxy(direct)
		var posted atomic.Bool
		held, released := make(chan bool), make(chan bool)
		slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/review") && posted.CompareAndSwap(true, false) {
				close(held)
				select {
				case <-released:
				case <-c.Context().Done():
				}
			}
			if r.Method == http.MethodPost {
				posted.Store(true)
			}
			if !strings.HasPrefix(r.URL.Path, "/assets/") {
				time.Sleep(150 * time.Millisecond)
			}
			forward.ServeHTTP(w, r)
		}))
		c.Cleanup(slow.Close)
		h.open(link)
		h.open(strings.Replace(pages, direct.String(), slow.URL, 1) + "review")

		h.use("Page by cursor", "r")
		h.press("too slow")
		h.submit()
		select {
		case <-held:
		case <-time.After(time.Minute):
			c.Fatal("the page was not loaded after the verdict")
		}
		h.update()
		close(released)
		h.await("#toast", "Rejected")
		h.await("main", "Page by date", "!Page by cursor")
		c.add("decision", "A latecomer")
		h.await(".card", "A latecomer")
	})
}
