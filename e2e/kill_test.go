//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
	localstore "github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

// A write is a run of a command that changes the ledger.
type write struct {
	args  []string
	input string // if "", its input is a terminal, so it is a person's
	// made reports whether the change is there. It fails the test if only a part is.
	made func() bool
}

// writers prepare a write of each command. word is new each time. once has a test of its own.
func writers() map[string]func(c checkout, word string) write {
	verdict := func(status string, args ...string) func(checkout, string) write {
		return func(c checkout, word string) write {
			id := c.add("decision", "Proposal "+word)
			return write{args: append(slices.Clone(args), id), made: func() bool { return c.show(id).Status == status }}
		}
	}
	lines := func(format string) func(checkout, string) write {
		return func(c checkout, word string) write {
			var input string
			for i := range 5 {
				input += fmt.Sprintf(format+"\n", word, i)
			}
			return write{[]string{"import", "-"}, input, c.finds(word, "", 5)}
		}
	}
	return map[string]func(checkout, string) write{
		"add": func(c checkout, word string) write {
			return write{[]string{"add", "todo", word}, "", c.finds(word, "", 1)}
		},
		"approve": verdict("current", "approve"),
		"reject":  verdict("rejected", "reject", "--why", "no"),
		"close":   verdict("closed", "close", "--why", "done"),
		"redact":  verdict("redacted", "redact"),
		"entries": lines(`{"kind":"note","text":"%s %d"}`),
		"beads":   lines(`{"id":"%s-%d","title":"Ship","issue_type":"task"}`),
		"task": func(c checkout, word string) write {
			return write{[]string{"task", word}, "", func() bool { return strings.Contains(c.run("baton", "task"), word) }}
		},
		"run": func(c checkout, word string) write {
			return write{[]string{"run", "--claim", word, "--", "sh", "-c", "echo ok"}, "\n", c.finds(word, "", 1)}
		},
		"effect": func(c checkout, word string) write {
			c.run("baton", "effect", "begin", word)
			return write{[]string{"effect", "done", word}, "", func() bool { return c.effects()[word] == "done" }}
		},
		"memory": func(c checkout, word string) write {
			return write{[]string{"memory"}, fmt.Sprintf(`{"command":"create","path":"/memories/%s","file_text":"kept"}`, word), c.finds(word, "value", 1)}
		},
		"pass": func(c checkout, word string) write {
			s := agenttest.Claude(c, c.home, c.dir).User(word).Say(word + " is done")
			return write{[]string{"pass", "--transcript", s.Path}, "\n", c.hasSteps(word, 2)}
		},
		"hook": func(c checkout, word string) write {
			s := agenttest.Claude(c, c.home, c.dir).User(word).Say(word + " is done")
			return write{[]string{"hook", "claude", "Stop"}, fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q}`, s.ID, s.Path, c.dir), c.hasSteps(word, 2)}
		},
		"restore": func(c checkout, word string) write {
			other := newCheckout(c.T)
			other.add("note", word)
			other.run("baton", "backup", "../backup")
			return write{[]string{"restore", other.dir + "/../backup"}, "", c.finds(word, "", 1)}
		},
		"sync": func(c checkout, word string) write {
			mate := c.as("BATON_DIR=" + c.home + "/mate")
			mate.add("note", word)
			mate.run("baton", "sync", "--yes")
			c.add("note", "Ours, at "+strings.ToUpper(word[1:]))
			return write{[]string{"sync", "--yes"}, "\n", c.finds(word, "", 1)}
		},
		"repair": func(checkout, string) write {
			return write{[]string{"fsck", "--repair"}, "", func() bool { return true }}
		},
	}
}

func (c checkout) show(id string) query.Detail {
	d, err := query.Show(c.Context(), c.person(), id)
	c.must(err)
	return d
}

// hasSteps looks in the store itself, since a search would read the transcript again.
func (c checkout) hasSteps(word string, want int) func() bool {
	return func() bool {
		found := 0
		c.must(localstore.Read(c.Context(), c.person().StoreDir, func(tx *localstore.Tx) error {
			return tx.EachStep(func(s localstore.StoredStep) { found += strings.Count(s.Text, word) })
		}))
		if found != 0 && found != want {
			c.Errorf("%d of the %d steps with %s are there", found, want, word)
		}
		return found > 0
	}
}

func (c checkout) finds(word, kind string, want int) func() bool {
	return func() bool {
		found, err := query.Search(c.Context(), c.person(), word, view.Filter{Kind: kind})
		if c.must(err); len(found) != 0 && len(found) != want {
			c.Errorf("%d of the %d things with %s are there", len(found), want, word)
		}
		return len(found) > 0
	}
}

// interrupt runs a write, kills it after a time unless it has ended, and reports whether it was acknowledged.
func (c checkout) interrupt(w write, after time.Duration) (acknowledged bool, took time.Duration) {
	terminal, hangUp := c.idleTerminal()
	defer hangUp()
	cmd := c.command("baton", w.args...)
	if cmd.Stdin = terminal; w.input != "" {
		cmd.Stdin = strings.NewReader(w.input)
	}
	var said strings.Builder
	cmd.Stderr = &said // so Wait also waits for a git that outlives it
	began := time.Now()
	c.must(cmd.Start())
	defer time.AfterFunc(after, func() { _ = cmd.Process.Signal(syscall.SIGKILL) }).Stop()
	err := cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		c.Errorf("baton %q: %v\n%s", w.args, err, &said)
	}
	return err == nil, time.Since(began)
}

func TestAKilledWriteLosesNothingThatWasAcknowledged(t *testing.T) {
	passes := 16 // of 16 commands, in 4 clones: 1,024 rounds
	if !longtest.Wanted() {
		passes = 1
	}
	for clone := range min(passes, 4) {
		t.Run(fmt.Sprint("clone ", clone), func(t *testing.T) {
			t.Parallel()
			killWriters(t, passes)
		})
	}
}

func killWriters(t *testing.T, passes int) {
	c := newCheckout(t)
	c.run("git", "init", "-q", "--bare", "../hub.git")
	c.run("git", "remote", "add", "origin", "../hub.git")
	var kept []write
	spans, killed, round := map[string]time.Duration{}, 0, 0
	for pass := range passes + 1 {
		for name, prepare := range writers() {
			round++
			w, after := prepare(c, fmt.Sprintf("w%dx", round)), time.Minute
			if pass > 0 { // the first shows how long each takes
				after = rand.N(spans[name] * 5 / 4)
			}
			acknowledged, took := c.interrupt(w, after)
			if acknowledged {
				spans[name] = took
			} else {
				killed++
			}
			if w.made() {
				kept = append(kept, w)
			} else if acknowledged {
				t.Errorf("baton %q was acknowledged, and is lost", w.args)
			}
		}
		c.run("baton", "fsck")
	}
	for _, w := range kept {
		if !w.made() {
			t.Errorf("a later kill undid baton %q", w.args)
		}
	}
	if t.Logf("%d of %d were killed before their end", killed, passes*len(spans)); killed == 0 {
		t.Error("no kill came in time")
	}
}
