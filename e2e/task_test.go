package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/view"
)

func (c *checkout) tasks() (list []view.Task) {
	c.Helper()
	c.must(json.Unmarshal([]byte(c.run("baton", "task", "--json")), &list))
	return list
}

// onlyTask returns the one task that is listed, which must be in the given state.
func (c *checkout) onlyTask(state string) view.Task {
	c.Helper()
	list := c.tasks()
	if len(list) != 1 || list[0].State != state {
		c.Fatalf("the tasks are %+v, want one that is %s", list, state)
	}
	return list[0]
}

func TestOnlyWorkIsListed(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.play("claude", true, "startup").prompt("hi").answer("Hello.").end("prompt_input_exit")
	c.play("codex", true, "startup").prompt("Which Go version is this?").answer("The latest.")
	c.play("claude", true, "startup").end("prompt_input_exit")
	c.workOnOrders("claude")

	task := c.onlyTask(view.TaskOpen)
	c.expect("its title", task.Title, "orders is slow")
	c.expect("the list", c.run("baton", "task"), "orders is slow", "main", "open")
	c.expect("a fresh session's brief", c.play("codex", true, "startup").heard, "orders is slow", "!Go version")
}

func TestATaskIsFinishedWhenItsBranchIsMerged(t *testing.T) {
	for name, merge := range map[string][][]string{
		"merge":        {{"merge", "-q", "--no-ff", "-m", "Merge", "slow-orders"}},
		"fast-forward": {{"merge", "-q", "slow-orders"}, {"branch", "-qd", "slow-orders"}},
		"squash":       {{"merge", "-q", "--squash", "slow-orders"}, {"commit", "-qm", "Page by a cursor"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := new(newCheckout(t))
			c.run("git", "switch", "-qc", "slow-orders")
			s := c.workOnOrders("claude")
			c.onlyTask(view.TaskOpen)
			c.run("git", "add", ".")
			c.run("git", "commit", "-qm", "Add a cursor")
			s.answer("It is committed.").end("prompt_input_exit")
			c.run("git", "switch", "-q", "main")
			for _, args := range merge {
				c.run("git", args...)
			}

			c.onlyTask(view.TaskMerged)
			c.expect("a fresh session", c.play("claude", true, "startup").prompt("continue").heard, "!orders")
			c.expect("its brief", c.run("baton", "brief", "--task", "slow-orders"), ordersRule)
			c.run("baton", "task", "slow-orders")
			c.onlyTask(view.TaskOpen)
		})
	}
}

func TestAnIdleTaskDropsOutOfBriefsAndCanBeFinishedWithTheOthers(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	old := agenttest.CodexAt(t, c.home, c.dir, time.Now().AddDate(0, 0, -30), nil)
	old.User(ordersRequest).Edit("orders.go").Say("It still fails.")
	c.run("baton", "pass")
	task := c.onlyTask(view.TaskIdle)
	c.expect("a fresh session's brief", c.play("claude", true, "startup").heard, "!orders")

	c.workOnLogin("claude")
	c.run("baton", "task", "--done", "--idle")
	list := c.tasks()
	if len(list) != 2 || list[0].State != view.TaskOpen || list[1].State != view.TaskDone || list[1].ID != task.ID {
		t.Errorf("the tasks are %+v", list)
	}
	c.expect("its brief", c.run("baton", "brief", "--task", task.Name), ordersRule)
}

func TestAnInferredTitleStaysInTheClone(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	s := c.workOnOrders("claude")
	s.shell().run("baton", "add", "decision", "Page by a cursor", "--why", "It is flat")
	remote := filepath.Join(filepath.Dir(c.dir), "remote.git")
	c.run("git", "init", "-q", "--bare", remote)
	c.run("git", "remote", "add", "origin", remote)
	_, err := syncer.Sync(t.Context(), c.person(), syncer.Options{Agree: func(syncer.Disclosure) (bool, error) { return true, nil }})
	c.must(err)

	sent := c.run("git", "-C", remote, "cat-file", "--batch-all-objects", "--batch")
	c.expect("the remote", sent, "Page by a cursor", "!orders is slow")
}
