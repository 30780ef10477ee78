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

	c.workOnLogin()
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

func TestAMergeFinishesOnlyWorkThatIsOver(t *testing.T) {
	const commit, merge = "git add . && git commit -qm Work", "git switch -q main && git merge -q --no-ff -m Merge orders"
	for _, test := range []struct {
		name string
		then func(c *checkout, s *played)
		want string
	}{
		{"more was asked, and a limit came", func(c *checkout, s *played) {
			c.run("sh", "-c", commit+" && "+merge)
			s.prompt("Now page the invoices by a cursor too.").Limit()
			s.end("other")
		}, view.TaskOpen},
		{"later edits are carried to main", func(c *checkout, s *played) {
			c.run("sh", "-c", commit+" && git branch -f main")
			s.prompt("Now page the invoices too.").edit("invoices.go").answer("Half is done.")
			c.run("git", "switch", "-q", "main")
		}, view.TaskOpen},
		{"only its second branch was merged", func(c *checkout, s *played) {
			c.run("sh", "-c", commit+" && git switch -qc login main")
			s.prompt(loginRequest).edit("login.go").answer("It is done.")
			c.run("sh", "-c", commit+" && git switch -q main && git merge -q login")
		}, view.TaskOpen},
		{"its branch was given up", func(c *checkout, _ *played) {
			c.run("sh", "-c", commit+" && git switch -q main && git branch -qD orders")
		}, view.TaskOpen},
		{"its branch's name is used again", func(c *checkout, _ *played) {
			c.run("sh", "-c", commit+" && "+merge+" && git branch -qd orders && git switch -qc orders")
		}, view.TaskMerged},
		{"git has forgotten its branch", func(c *checkout, _ *played) {
			c.run("sh", "-c", commit+" && "+merge+" && git branch -qd orders && git reflog expire --expire=all --all")
		}, view.TaskMerged},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			c := new(newCheckout(t))
			c.run("git", "switch", "-qc", "orders")
			test.then(c, c.play("claude", true, "startup").prompt(ordersRequest).edit("orders.go").answer("It is fast now."))
			c.onlyTask(test.want)
		})
	}
}
