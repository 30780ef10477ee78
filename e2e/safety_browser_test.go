//go:build browser

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/view"
)

// markup tries to leave an attribute, a text area, a title and a block of code. It names the field that it is in.
func markup(field string) string {
	return `"'></textarea></title></pre><img id=planted src=x onerror=hacked=1>` + field + `<script>hacked=1</script>`
}

func TestBrowserShowsMarkupAsText(t *testing.T) {
	c := newCheckout(t)
	session := agenttest.Codex(t, c.home, c.dir, nil).User(markup("turn")).Run("echo "+markup("step"), 1, markup("step's output")).
		Say("# " + markup("heading") + "\n**" + markup("strong") + "**\n```\n" + markup("fenced") + "\n```")
	codex := c.as("CODEX_THREAD_ID=" + session.ID)
	codex.run("baton", "task", `"><img id=planted src=x>task`)
	c.must(entries.SetPolicy(t.Context(), c.person(), "all"))
	want := map[string][]string{ // the fields that each page must show
		"":       {"goal", "done-when", "next", "command", "pass-means", "fail-means", "todo", "check", "constraint", "dead-end", "observed", "claim", "turn"},
		"review": {"turn", "key", "target", "effect", "closing", "old", "rival"}, "timeline": {"turn", "note"}, "search?q=hacked+turn&by=user": {"turn"},
		"sessions": nil, "projects": nil, "session?id=t1": {"turn", "step", "heading", "strong", "fenced"},
	}
	for kind, fields := range map[string][]string{
		"goal": {"done-when", "reply-to"}, "todo": {"waiting-on"}, "next": {"command", "pass-means", "fail-means"}, "check": {"command"},
		"constraint": {}, "decision": {}, "dead-end": {"observed"}, "finding": {"how"}, "note": {}, "profile": {},
	} {
		flags := []string{"--on", "<img id=planted src=x>"}
		for _, field := range append(fields, "why") {
			flags = append(flags, "--"+field, markup(field))
		}
		want["entry?id="+codex.add(kind, markup(kind), flags...)] = append(fields, kind, "why")
		want["review"] = append(append(want["review"], kind), fields...)
		want["search"] = append(want["search"], kind)
	}
	old := c.says(view.Content{Kind: "decision", Text: markup("old")})
	codex.add("decision", markup("rival"), "--supersedes", old)
	codex.run("baton", "close", old, "--why", markup("closing"))
	codex.run("baton", "effect", "begin", markup("key"), markup("effect"), "--target", markup("target"))
	codex.run("baton", "run", "--claim", markup("claim"), "--", "sh", "-c", `echo "$0"`, markup("output"))
	want["entry?id="+old], want["entry?id="+codex.add("finding", markup("claim"))] = []string{"old", "rival", "closing"}, []string{"output"}
	handoff, err := handoff.Pass(t.Context(), c.person(), handoff.PassOptions{})
	c.must(err)
	want["entry?id="+handoff.Ref], want["search?q="+url.QueryEscape(markup("query"))] = []string{"turn"}, nil

	link, pages := c.ui()
	b := newBrowser(t)
	b.open(link)
	for page, fields := range want {
		b.open(pages + page)
		// An update parses the page a second way.
		do(b, chromedp.Evaluate[chromedp.Void](`document.getElementById("main").replaceChildren(), import("/assets/live.js").then(m => m.refresh())`, chromedp.EvalAwaitPromise))
		for _, when := range []string{"updated", "loaded"} {
			shown := b.text("main")
			for _, field := range fields {
				if !strings.Contains(shown, "onerror=hacked=1>"+field) {
					t.Errorf("the page %q, %s, does not show %s as text", page, when, field)
				}
			}
			if b.count("#planted, body script") > 0 || do(b, chromedp.Evaluate[bool]("'hacked' in window")) {
				t.Errorf("markup took effect in the page %q, %s", page, when)
			}
			b.open(pages + page)
		}
	}
	if status := b.visit(pages + "entry?id=" + url.QueryEscape("<img id=planted src=x>")); status != 404 || b.count("#planted") > 0 {
		t.Errorf("an id that is markup gives the status %d and %s", status, b.text("body"))
	}
	policy := do(b, chromedp.NavigateResponse(pages)).Headers["Content-Security-Policy"]
	c.has(fmt.Sprint(policy), "default-src 'none'", "script-src 'self';", "style-src 'self';", "frame-ancestors 'none'", "!unsafe", "!*", "!http")
}

func TestBrowserIsRefusedFromElsewhere(t *testing.T) {
	c := newCheckout(t)
	id := c.add("decision", "Fix it in the query")
	link, pages := c.ui()
	b := newBrowser(t)
	if status := b.visit(pages + "review"); status != 401 || strings.Contains(b.text("body"), "query") {
		t.Errorf("with no session: %d, %s", status, b.text("body"))
	}
	if status := b.visit(strings.Replace(link, "127.0.0.1", "rebound.test", 1)); status != 403 {
		t.Errorf("with a foreign Host: %d", status)
	}
	b.open(link)

	// A server on another port is of the same site, so the browser sends the cookie with its page's forms.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) > 0 {
			t.Error("another server on this machine got the session's cookie")
		}
		fmt.Fprintf(w, `<!doctype html><form method=post action="%sapprove"><input name=id value=%s><button>Win a prize</button></form>`, pages, id)
	}))
	defer other.Close()
	b.visit(other.URL)
	if r, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS("button"))); err != nil || r.Status != 403 {
		t.Errorf("another origin's form: %+v, error %v", r, err)
	}
	c.has(c.run("baton", "log"), "proposed")
}

func TestBrowserCannotJudgeForAnAgent(t *testing.T) {
	c := newCheckout(t)
	id := c.add("decision", "Fix it in the query")
	term := c.as("CLAUDECODE=1").terminal("ui")
	term.answer("read-only", "")
	term.answer("http://", "")
	link := "http://" + strings.TrimSpace(term.answer("\n", ""))
	b := newBrowser(t)
	b.open(link)
	b.press("gr")
	b.await("main.review", "Read-only", "Fix it in the query", "!Approve")
	status := do(b, chromedp.Evaluate[int](fmt.Sprintf(`fetch("approve", {method: "POST", body: new URLSearchParams({id: %q})}).then(r => r.status)`, id), chromedp.EvalAwaitPromise))
	if status != 403 {
		t.Errorf("a verdict got the status %d", status)
	}
	c.has(c.run("baton", "log"), "proposed")
}

func TestBrowserSignsInToAServer(t *testing.T) {
	c := newCheckout(t)
	server := c.servePages("shop")
	b := newBrowser(t)
	if status := b.visit(server + "/projects/shop/review"); status != 401 {
		t.Errorf("with no session: %d", status)
	}
	b.signIn(c.tokenFor("shop", "the-reviewer", "reviewer"))
	b.await("#empty", "Nothing waits")
	id := c.add("decision", "Fix it in the query")
	c.pushWith(c.tokenFor("shop", "the-agent", "agent"), server+"/v1/projects/shop")
	b.await(".card.active", "Fix it in the query")
	b.press("a")
	b.await("#toast", "Approved")
	b.open(server + "/projects/shop/entry?id=" + id)
	b.await("#approval", "the-reviewer", "SHA256:")
	b.open(server + "/projects/shop/timeline")
	b.await(".chart", "People")
	b.open(server)
	b.await("#brief-text", "Fix it in the query", "approved")
	do(b, chromedp.Click(chromedp.CSS(".account button")))
	b.await("h1", "Sign in")
	if status := b.visit(server + "/projects/shop/"); status != 401 {
		t.Errorf("after signing out: %d", status)
	}
}
