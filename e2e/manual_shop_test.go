//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// A shop is the project that the manual speaks of, with a person at its terminal.
type shop struct{ checkout }

const shopRequest = "Make /orders fast, and leave payments/ alone"

func newShop(t *testing.T) shop {
	s := shop{newCheckout(t)}
	s.must(os.MkdirAll(s.home, 0o700))
	s.file("../.bin/go", "#!/bin/sh\necho ok\n") // the shop's tests
	s.file("announce.sh", "#!/bin/sh\necho sent\n")
	s.file("db/schema.sql", "")
	s.file("payments/charge.go", "")
	s.run("git", "add", ".")
	s.run("git", "commit", "-qm", "Open the shop")
	return s
}

// session leaves one of Claude Code's, which stopped at its limit.
func (s shop) session() {
	agenttest.Claude(s, s.home, s.dir).User(shopRequest).Say("An index on user_id will do it.").Run("go test ./orders", 1, "--- FAIL: TestHistory").Limit()
}

// origin gives the shop a remote.
func (s shop) origin() {
	s.run("git", "clone", "-q", "--bare", ".", "../origin.git")
	s.run("git", "remote", "add", "origin", filepath.Join(s.dir, "../origin.git"))
}

// clone returns a second checkout, of the repository at a path.
func (s shop) clone(from string) shop {
	s.run("git", "clone", "-q", from, "../clone")
	s.dir = filepath.Join(s.dir, "../clone")
	return s
}

// give copies a file to another checkout.
func (s shop) give(name string, to shop) { to.file(name, string(s.contents(s.dir, name))) }

// needs puts programs of this machine on the shop's PATH.
func (s shop) needs(names ...string) {
	for _, name := range names {
		s.must(os.Symlink(s.program(name), filepath.Join(s.home, "../.bin", name)))
	}
}

func (s shop) program(name string) string {
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		s.Skip(err)
	}
	s.must(err)
	return path
}

// sshKey makes a key, and the file of its public half beside it.
func (s shop) sshKey(path string) (fingerprint string) {
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.run(s.program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path)
	return strings.Fields(s.run("ssh-keygen", "-l", "-f", path))[1]
}

// fill replaces what the manual makes up, such as an id or an address. Each old text must be there.
func (s shop) fill(text string, oldAndNew ...string) string {
	s.Helper()
	for pair := range slices.Chunk(oldAndNew, 2) {
		s.shows(text, pair[0])
	}
	return strings.NewReplacer(oldAndNew...).Replace(text)
}

// lines splits a block whose n lines are not for one shell.
func (s shop) lines(text string, n int) []string {
	s.Helper()
	lines := slices.Collect(strings.Lines(text))
	if len(lines) != n {
		s.Fatalf("want %d lines:\n%s", n, text)
	}
	return lines
}

// shows requires text to have the phrases, in their order.
func (s shop) shows(text string, phrases ...string) {
	s.Helper()
	rest, found := text, false
	for _, phrase := range phrases {
		if _, rest, found = strings.Cut(rest, phrase); !found {
			s.Fatalf("%q is missing from, or out of order in:\n%s", phrase, text)
		}
	}
}

// elsewhere matches the manual's addresses, where anything may be listening.
var elsewhere = regexp.MustCompile(`://\S*example\.com|localhost|\b742[01]\b`)

const scriptEnd = "The script has ended with status "

// A shell is a script that runs at a terminal, up to its first failure.
type shell struct {
	terminal
	shop shop
}

func (s shop) start(script string) shell {
	s.Helper()
	if address := elsewhere.FindString(script); address != "" {
		s.Fatalf("put a server of the test's in place of %s:\n%s", address, script)
	}
	cmd := s.command(s.program("bash"), "--norc", "-e", "-o", "pipefail", "-c", "trap 'echo "+scriptEnd+"$?' EXIT\n"+script)
	return shell{s.onTerminal(cmd), s}
}

// ends waits for the script to succeed, and requires the phrases of what it has yet to print.
func (sh shell) ends(phrases ...string) {
	sh.Helper()
	out := strings.ReplaceAll(sh.answer(scriptEnd, ""), "\r\n", "\n")
	if status := sh.answer("\r", ""); status != "0" {
		sh.Fatalf("exit status %s:\n%s", status, out)
	}
	sh.shop.shows(out, phrases...)
}

// follow runs a script that asks nothing.
func (s shop) follow(script string, phrases ...string) {
	s.Helper()
	s.start(script).ends(phrases...)
}

// prints returns the try of a block that needs nothing to lead up to it.
func prints(phrases ...string) func(shop, string) {
	return func(s shop, text string) { s.follow(text, phrases...) }
}
