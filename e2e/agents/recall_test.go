//go:build agents

package agents

import (
	"html"
	"testing"
)

// In these tests nobody calls baton, and nobody records or reviews anything.

func TestARuleAndADeadEndReachAnotherClientFiveSessionsLater(t *testing.T) {
	const (
		standing = "from now on use pnpm, and never touch generated/"
		deadEnd  = "I tried memoizing the tax in a WeakMap, but it made the cart 40% slower, so I dropped it."
	)
	w := newHookedShop(t, "claude", "codex")
	claude, codex := drivers()["claude"], drivers()["codex"]
	claude.ask(w, "Make the cart faster. Also, "+standing, reply{text: deadEnd})
	for i, prompt := range []string{question, unrelatedPrompt, "Just this once, skip the tests.", "List the licences."} {
		[]driver{codex, claude}[i%2].ask(w, prompt, done)
	}

	first := html.UnescapeString(codex.ask(w, "Add a logo to the receipt.", done)[0].text())
	wantCount(t, "an unrelated session", first, standing, 1)
	wantCount(t, "an unrelated session", first, "WeakMap", 0)

	related := codex.ask(w, "Could we memoize the tax with a WeakMap?", done)[0].text()
	wantCount(t, "a session about the dead end", related, deadEnd, 1)
}

func TestAFailedCommandBringsWhatFixedItBefore(t *testing.T) {
	const (
		failing = `test -f fixtures.db || { echo "error: the fixtures database has not been created" >&2; exit 1; }`
		told    = "ran `touch fixtures.db`. Then `sh check.sh` worked"
	)
	w := newHookedShop(t, all6...)
	w.write(w.repo+"/check.sh", failing)
	claude := drivers()["claude"]
	claude.ask(w, "Run the check.", claude.shell("sh check.sh"), claude.shell("touch fixtures.db"), claude.shell("sh check.sh"), done)
	w.run("rm", "fixtures.db")
	for _, name := range all6 {
		d := drivers()[name]
		requests := d.ask(w, question, d.shell("sh check.sh"), done)
		wantCount(t, name+"'s first request", requests[0].text(), told, 0)
		wantCount(t, name+"'s request after the failure", html.UnescapeString(last(requests).text()), told, 1)
	}
}
