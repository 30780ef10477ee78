package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
)

// There is no ledger at the start, so they also race to create it.
func TestSixteenProcessesWriteAtOnce(t *testing.T) {
	longtest.Only(t)
	const writers, each = 16, 8
	main := newCheckout(t)
	linked, sub := main, main
	linked.dir, sub.dir = filepath.Join(main.dir, "..", "linked"), filepath.Join(main.dir, "db", "migrations")
	main.run("git", "worktree", "add", "-q", "-b", "topic", linked.dir)
	if err := os.MkdirAll(sub.dir, 0o700); err != nil {
		t.Fatal(err)
	}
	session := agenttest.Claude(t, main.home, main.dir).User("find the aardvark").Limit()

	var (
		wg  sync.WaitGroup
		ids [writers][each]string
	)
	for w := range writers {
		wg.Go(func() {
			c := []checkout{main, linked, sub}[w%3]
			c.run("baton", "pass", "--transcript", session.Path)
			for i := range each {
				ids[w][i] = strings.TrimSpace(c.run("baton", "add", []string{"note", "todo"}[i%2], fmt.Sprint("writer ", w, " entry ", i)))
			}
			c.run("baton", "add", "note", "everyone says this")
			c.run("baton", "brief")
		})
	}
	wg.Wait()

	log := linked.run("baton", "log")
	for _, acknowledged := range ids {
		for _, id := range acknowledged {
			if id == "" || strings.Count(log, id) != 1 {
				t.Errorf("%q is not once in the log", id)
			}
		}
	}
	for query, want := range map[string]int{"log": writers*each + 1, "log --kind handoff": writers, "search --kind trail aardvark": 1} {
		var list []any
		if err := json.Unmarshal([]byte(sub.run("baton", append(strings.Fields(query), "--json")...)), &list); err != nil || len(list) != want {
			t.Errorf("%s: %d entries, want %d (error %v)", query, len(list), want, err)
		}
	}
	main.run("baton", "fsck")
}
