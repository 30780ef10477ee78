package e2e

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// firstRelease returns a checkout with the ledger that the first release stored, which no baton has opened yet.
func firstRelease(t *testing.T) checkout {
	c := newCheckout(t)
	folder, err := filepath.Abs("testdata/stored/format-1")
	c.must(err)
	openers["ledger"](c, folder)
	return c
}

// ledgerSQL runs a statement on the checkout's database, and scans its row into dest if that is given.
func (c checkout) ledgerSQL(statement string, dest ...any) {
	c.Helper()
	db, err := sql.Open("sqlite", filepath.Join(c.dir, ".git/baton/ledger.db"))
	c.must(err)
	defer func() { c.must(db.Close()) }()
	if len(dest) > 0 {
		c.must(db.QueryRow(statement).Scan(dest...))
		return
	}
	_, err = db.Exec(statement)
	c.must(err)
}

func (c checkout) ledgerVersion() (version int) {
	c.Helper()
	c.ledgerSQL(`PRAGMA user_version`, &version)
	return version
}

func TestCommandsThatStartTogetherOnAnOldLedgerAllSucceed(t *testing.T) {
	c := firstRelease(t)
	const each = 4
	var all sync.WaitGroup
	for i := range each {
		all.Go(func() { c.add("note", fmt.Sprint("Written at once ", i)) })
		all.Go(func() {
			if out := c.run("baton", "log", "--limit", "100"); !strings.Contains(out, "Page by created_at") {
				t.Errorf("a reader saw:\n%s", out)
			}
		})
	}
	all.Wait()
	log := c.run("baton", "log", "--limit", "100")
	if strings.Count(log, "Written at once") != each || c.ledgerVersion() == 1 {
		t.Errorf("the ledger has version %d and:\n%s", c.ledgerVersion(), log)
	}
	c.run("baton", "fsck")
}

func TestAHookBriefsFromAnOldLedger(t *testing.T) {
	c := firstRelease(t)
	out := c.hook("claude", "SessionStart", `{"session_id":"s1","source":"startup"}`)
	if !strings.Contains(out, "Order history under 50 ms") || c.ledgerVersion() == 1 {
		t.Errorf("the ledger has version %d, and the hook said:\n%s", c.ledgerVersion(), out)
	}
}

func TestASandboxReadsAnOldLedgerWhole(t *testing.T) {
	const listing = "baton log --all --limit 100 --json"
	want := firstRelease(t).run("sh", "-c", listing)

	c := firstRelease(t)
	c.file(".git/baton/ledger.db-wal", "") // a writer leaves these two behind
	c.file(".git/baton/ledger.db-shm", "")
	before := c.contents(c.dir, ".git/baton/ledger.db")
	c.confined(sandbox+`
		`+listing+` >../seen.json
		baton fsck
		baton add note "From the sandbox" 2>&1 >/dev/null`, "ok: ", "queued", "recorded note")
	if got := string(c.contents(c.dir, "../seen.json")); got != want || !strings.Contains(got, "Page by offset") {
		t.Errorf("the sandbox saw\n%s\nand not\n%s", got, want)
	}
	if !bytes.Equal(before, c.contents(c.dir, ".git/baton/ledger.db")) {
		t.Error("the sandbox changed the database")
	}
	if log := c.run("baton", "log"); !strings.Contains(log, "From the sandbox") || c.ledgerVersion() == 1 {
		t.Errorf("outside, the ledger has version %d and:\n%s", c.ledgerVersion(), log)
	}
}

func TestAnOldLedgerWithoutItsIndexesIsRepaired(t *testing.T) {
	c := firstRelease(t)
	c.ledgerSQL(`DROP TABLE entries`)
	c.run("baton", "fsck", "--repair")
	if got, want := c.holdings(), firstRelease(t).holdings(); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("it holds\n%q\nand held\n%q", got, want)
	}
}

func TestANewerLedgerIsRefusedAndLeftAlone(t *testing.T) {
	c := firstRelease(t)
	c.ledgerSQL(`PRAGMA user_version = 99`)
	before := c.contents(c.dir, ".git/baton/ledger.db")
	for _, line := range []string{
		"log", "brief", "search orders", "fsck", "fsck --repair", "backup ../backup",
		"add note Later", "once mail -- git tag sent",
	} {
		out, err := c.command("baton", strings.Fields(line)...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), "upgrade baton") {
			t.Errorf("baton %s: error %v, output:\n%s", line, err, out)
		}
	}
	c.confined(sandbox+`
		fails baton log
		fails baton add note Later`, "upgrade baton", "status 1", "upgrade baton", "status 1")
	if _, err := os.Stat(filepath.Join(c.dir, ".baton-spool")); err == nil {
		t.Error("a write was queued")
	}
	if !bytes.Equal(before, c.contents(c.dir, ".git/baton/ledger.db")) || c.run("git", "tag") != "" {
		t.Error("the database has changed, or an effect was carried out")
	}
}
