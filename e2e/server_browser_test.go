//go:build browser

package e2e

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/view"
)

// servePages starts baton serve with some projects, and returns its address.
func (c checkout) servePages(projects ...string) string {
	for _, name := range projects {
		c.run("baton", "serve", "project", "create", name)
	}
	serve := c.command("baton", "serve", "--listen", "127.0.0.1:0")
	log, err := serve.StderrPipe()
	c.must(err)
	c.must(serve.Start())
	c.Cleanup(func() { _ = serve.Wait() })
	lines := bufio.NewScanner(log)
	lines.Scan()
	go func() { _, _ = io.Copy(io.Discard, log) }() // a log that nobody reads would stop the server
	return regexp.MustCompile(`http://\S+`).FindString(lines.Text())
}

func (c checkout) tokenFor(project, name, role string) string {
	return strings.TrimSpace(c.run("baton", "serve", "token", "create", project, name, "--role", role))
}

// pushWith syncs the clone with a project of a server.
func (c checkout) pushWith(token, project string) {
	agree := func(syncer.Disclosure) (bool, error) { return true, nil }
	_, err := syncer.Sync(c.Context(), c.as("BATON_TOKEN="+token).person(), syncer.Options{Remote: project, Agree: agree})
	c.must(err)
}

func (b browser) signIn(token string) {
	b.Helper()
	b.await("h1", "Sign in")
	do(b, chromedp.SendKeys(chromedp.CSS("[name=token]"), token+"\r"))
	b.await("html[data-pulse=on]")
}

func TestBrowserSaysWhoOnAServer(t *testing.T) {
	byMouseAndKeys(t, func(c checkout, h hand) {
		server := c.servePages("shop", "blog")
		shop := server + "/projects/shop/"
		if status := h.visit(server + "/nowhere"); status != 404 {
			c.Errorf("an unknown address has the status %d", status)
		}
		h.picture("unknown-address")
		h.follow("main a")
		h.signIn(c.tokenFor("shop", "lead", "reviewer"))
		h.await("#empty", "baton sync "+server+"/v1/projects/shop")

		note := c.says(view.Content{Kind: "note", Text: "The staging database is slow"})
		codex := c.as("CODEX_THREAD_ID=one")
		codex.add("decision", "Page by cursor")
		codex.run("baton", "effect", "begin", "mail-1")
		c.add("decision", "Use the index")
		c.pushWith(c.tokenFor("shop", "laptop", "agent"), server+"/v1/projects/shop")
		h.open(shop + "entry?id=" + note)
		h.await(".card > header", "laptop", "!program", "!a person")
		h.open(shop + "timeline")
		h.await("#stints", "laptop")
		h.open(shop + "review")
		h.await(".card", "mail-1", "laptop’s codex", "may still be running")
		h.await(".card", "Use the index", "laptop’s program")
		h.picture("review-server")

		// A token for a second project keeps the sign-in to the first.
		h.follow("a.project")
		h.await("main", "Projects", "shop", "!blog")
		h.follow("a[href='/signin']")
		h.signIn(c.tokenFor("blog", "editor", "reader"))
		h.await(".bar", "blog", "editor")
		h.follow("a.project")
		h.await("main", "Projects", "shop", "blog")
		h.picture("projects-server")
		h.follow("a[href='/projects/shop/']")
		h.await(".bar", "shop", "lead")

		h.open(shop + "review")
		tokens := c.run("baton", "serve", "token", "list", "shop", "--json")
		id := regexp.MustCompile(`"id": "(\w+)",\s+"name": "lead"`).FindStringSubmatch(tokens)[1]
		c.run("baton", "serve", "token", "revoke", "shop", id)
		h.use("Page by cursor", "a")
		h.await("#toast", "You are signed out", "Nothing was done")
		h.picture("signed-out-server")
		h.follow("#signed-out a")
		h.signIn(c.tokenFor("shop", "lead", "reviewer"))
		h.use("Page by cursor", "a")
		h.await("#toast", "Approved")

		h.follow(".account button")
		h.await("h1", "Sign in")
		if status := h.visit(server + "/projects/blog/"); status != 401 {
			c.Errorf("after signing out, the other project has the status %d", status)
		}
	})
}
