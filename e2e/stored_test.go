//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/view"
)

// Each folder of testdata/stored holds what one version of baton wrote, and what it found on
// opening that. A folder is never changed: a new format gets a new one.
var store = flag.String("store", "", "add a folder with this `name` to testdata/stored")

// openers bring one stored thing from a folder into an empty checkout.
var openers = map[string]func(c checkout, folder string){
	"ledger": func(c checkout, folder string) {
		z, err := gzip.NewReader(bytes.NewReader(c.contents(folder, "ledger.db.gz")))
		c.must(err)
		db, err := io.ReadAll(z)
		c.must(err)
		c.file(".git/baton/ledger.db", string(db))
		c.file(".git/baton/heads", string(c.contents(folder, "heads")))
	},
	"backup": func(c checkout, folder string) {
		c.finish(write{args: []string{"restore", filepath.Join(folder, "backup")}})
	},
	"envelope": func(c checkout, folder string) { c.run("baton", "import", filepath.Join(folder, "envelope.json")) },
	"remote": func(c checkout, folder string) {
		c.run("git", "clone", "-q", "--mirror", filepath.Join(folder, "remote.bundle"), "../hub.git")
		c.run("git", "remote", "add", "origin", "../hub.git")
		c.run("baton", "sync", "--pull")
	},
}

func TestWhatWasStoredEarlierOpensWhole(t *testing.T) {
	root, err := filepath.Abs("testdata/stored")
	if err != nil {
		t.Fatal(err)
	}
	if *store != "" {
		storeEverything(t, filepath.Join(root, *store))
	}
	folders, err := os.ReadDir(root)
	if err != nil || len(folders) == 0 {
		t.Fatalf("nothing is stored in %s: %v", root, err)
	}
	for _, version := range folders {
		for name, open := range openers {
			t.Run(version.Name()+"/"+name, func(t *testing.T) {
				t.Parallel()
				c, folder := newCheckout(t), filepath.Join(root, version.Name())
				var want map[string][]string
				c.must(json.Unmarshal(c.contents(folder, "found.json"), &want))
				open(c, folder)
				if got := c.holdings(); len(got) == 0 || !slices.Equal(got, want[name]) {
					t.Errorf("it holds\n%q\nand held\n%q", got, want[name])
				}
				c.add("note", "It can still be written to")
				migrated := c.holdings() // a write brings the database up to date
				for _, held := range want[name] {
					if !slices.Contains(migrated, held) {
						t.Errorf("after a write it lacks %q", held)
					}
				}
				c.run("baton", "brief")
				c.run("baton", "fsck")
			})
		}
	}
}

// The ledger is that of a clone which joined a server in format 1, and so lost what its user had decided.
func TestMigratingGivesBackWhatJoiningTook(t *testing.T) {
	t.Parallel()
	c := newCheckout(t)
	openers["ledger"](c, "testdata/joined-in-format-1")
	c.expect("the ledger", strings.Join(c.holdings(), "\n"),
		"current | Never touch the payment path", "current | Fix it in the query", "rejected | Drop the orders table",
		"note | redacted", "refund-1 | not-done")
	c.run("baton", "fsck")
}

// holdings describes every entry, effect and step of the trail, in a line each.
func (c checkout) holdings() (lines []string) {
	for _, listing := range [][]string{{"log"}, {"log", "--kind", "value"}, {"log", "--kind", "handoff"}, {"search", "--kind", "trail", "orders"}} {
		var entries []struct{ Kind, Status, Text, Why, Observed string }
		c.must(json.Unmarshal([]byte(c.run("baton", append(listing, "--all", "--limit", "100", "--json")...)), &entries))
		for _, e := range entries {
			lines = append(lines, e.Kind+" | "+e.Status+" | "+e.Text+" | "+e.Why+" | "+e.Observed)
		}
	}
	for key, state := range c.effects() {
		lines = append(lines, key+" | "+state)
	}
	slices.Sort(lines)
	return lines
}

func (c checkout) contents(path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	c.must(err)
	return data
}

// storeEverything makes a new folder from a ledger with entries of each kind and status.
func storeEverything(t *testing.T, folder string) {
	c := newCheckout(t)
	c.must(os.MkdirAll(filepath.Dir(folder), 0o750))
	c.must(os.Mkdir(folder, 0o750))
	c.recordEverything()
	c.run("git", "init", "-q", "--bare", "../hub.git")
	c.run("git", "remote", "add", "origin", "../hub.git")
	c.run("baton", "sync", "--yes")
	c.haveTeammateListReviewers()
	c.run("git", "-C", "../hub.git", "bundle", "create", filepath.Join(folder, "remote.bundle"), "--all")
	c.run("baton", "export", "-o", filepath.Join(folder, "envelope.json"))
	c.run("baton", "backup", filepath.Join(folder, "backup"))

	keep := func(name string, data []byte) { c.must(os.WriteFile(filepath.Join(folder, name), data, 0o600)) }
	var db bytes.Buffer
	z := gzip.NewWriter(&db)
	_, err := z.Write(c.contents(c.dir, ".git/baton/ledger.db"))
	c.must(err)
	c.must(z.Close())
	keep("ledger.db.gz", db.Bytes())
	keep("heads", c.contents(c.dir, ".git/baton/heads"))

	found := map[string][]string{}
	for name, open := range openers {
		other := newCheckout(t)
		open(other, folder)
		found[name] = other.holdings()
	}
	if !slices.Equal(found["ledger"], c.holdings()) {
		t.Fatal("the copy of the ledger lacks something; is it still in the WAL?")
	}
	data, err := json.MarshalIndent(found, "", "  ")
	c.must(err)
	keep("found.json", append(data, '\n'))
}

// haveTeammateListReviewers has another clone start a list, which does not know of this one's latest verdicts.
func (c checkout) haveTeammateListReviewers() {
	c.run("baton", "effect", "begin", "refund")
	c.finish(write{args: []string{"effect", "resolve", "refund", "--not-done"}})

	mate := newCheckout(c.T)
	keygen, err := exec.LookPath("ssh-keygen")
	c.must(err)
	c.must(os.Symlink(keygen, filepath.Join(mate.dir, "../.bin/ssh-keygen")))
	mate.run("git", "remote", "add", "origin", filepath.Join(c.dir, "../hub.git"))
	mate.run("baton", "sync", "--yes")
	mate.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", "../key")
	mate.finish(write{args: []string{"key", "--ssh", "../key"}})
	mate.finish(write{args: []string{"review", "--add-reviewer", "../key.pub"}})
	mate.run("baton", "sync", "--yes")

	for _, w := range []string{"approve", "reject", "redact"} {
		c.finish(writers()[w](c, "unconfirmed-"+w))
	}
	c.run("baton", "sync")
}

func (c checkout) recordEverything() {
	c.says(view.Content{Kind: "goal", Text: "Order history under 50 ms"})
	c.says(view.Content{Kind: "constraint", Text: "Не трогать платежи 💳"})
	c.add("dead-end", "Raise the pool limit", "--observed", "p99 moved 2 ms", "--why", "the pool was never saturated")
	c.add("decision", "Page by created_at", "--why", "it has an index", "--supersedes", c.add("decision", "Page by offset"))
	c.add("finding", "The join scans every row")
	c.add("check", "The tests pass", "--command", "go test ./orders")
	c.add("profile", "Prefers short answers")
	c.add("next", "Add the cursor to the API")
	c.add("note", "For this clone alone", "--private")
	c.run("baton", "close", c.add("todo", "Add the index"), "--why", "it is in")
	c.run("baton", "run", "--claim", "git is installed", "--", "git", "version")
	c.run("baton", "once", "announce", "--", "git", "version")
	c.run("baton", "effect", "begin", "deploy")
	c.run("baton", "pass", "--transcript", agenttest.Claude(c, c.home, c.dir).User("Make orders fast").Run("go test ./orders", 1, "FAIL").Path)
	for _, w := range []string{"approve", "reject", "redact", "memory"} {
		c.finish(writers()[w](c, "to-"+w))
	}
}

// finish runs a write to its end.
func (c checkout) finish(w write) {
	if acknowledged, _ := c.interrupt(w, time.Minute); !acknowledged {
		c.Fatalf("baton %q did not succeed", w.args)
	}
}
