package e2e

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

const (
	ordersRequest = "Page 2 of the orders is slow, fix it. Leave payments/ alone."
	ordersRule    = "> Page 2 of the orders is slow, fix it. Leave payments/ alone"
	loginRequest  = "Translate the login form into French. Keep the accents."
	loginRule     = "> Translate the login form into French. Keep the accents"
)

func (c *checkout) workOnOrders(client string) *played {
	return c.play(client, true, "startup").prompt(ordersRequest).edit("orders.go").fail("orders", "TestSecondPage").answer("It still fails.")
}

func (c *checkout) workOnLogin() *played {
	return c.play("claude", true, "startup").prompt(loginRequest).edit("login.go").fail("login", "TestFrenchLabels").answer("Half is done.")
}

func TestAnOpeningFindsTheWorkThatItMeans(t *testing.T) {
	orders := []string{ordersRule, "TestSecondPage", "!TestFrenchLabels"}
	login := []string{loginRule, "TestFrenchLabels", "!TestSecondPage"}
	neither := []string{"!TestSecondPage", "!TestFrenchLabels"}
	oneAfterTheOther := func(c *checkout) {
		c.workOnOrders("claude").end("prompt_input_exit")
		c.workOnLogin().end("prompt_input_exit")
	}
	for _, test := range []struct {
		name           string
		before         func(*checkout)
		source, prompt string
		want           []string
	}{
		{"the last", oneAfterTheOther, "startup", "continue", login},
		{"the one that it names", oneAfterTheOther, "startup", "continue with the slow orders", orders},
		{"new work", oneAfterTheOther, "startup", "Add a dark theme to the settings.", neither},
		{"new work that starts with the same verb", oneAfterTheOther, "startup", "Continue the loop on a parse error.", neither},
		{"the last, for words that name nothing", oneAfterTheOther, "startup", "carry on with step 2 of the plan", login},
		{"the one that it names after a colon", oneAfterTheOther, "startup", "continue: the slow orders", orders},
		{"the one that edited what it names", oneAfterTheOther, "startup", "keep working on orders.go", orders},
		{"work that is not here", oneAfterTheOther, "startup", "Continue with the Kubernetes upgrade", neither},
		{"the one that was cleared, beside a later one", func(c *checkout) {
			cleared := c.workOnOrders("claude")
			c.workOnLogin()
			cleared.end("clear")
		}, "clear", "go on", orders},
		{"the one that ended, beside one that is open", func(c *checkout) {
			ended := c.workOnOrders("claude")
			open := c.workOnLogin()
			ended.end("prompt_input_exit")
			open.edit("login.go")
		}, "startup", "continue", orders},
		{"not a finished task", func(c *checkout) {
			oneAfterTheOther(c)
			c.run("baton", "task", "--done")
		}, "startup", "continue", orders},
		{"not the work of another branch", func(c *checkout) {
			c.workOnOrders("claude").end("prompt_input_exit")
			c.run("git", "switch", "-qc", "french")
			c.workOnLogin().end("prompt_input_exit")
			c.run("git", "switch", "-q", "main")
		}, "startup", "continue", orders},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			c := new(newCheckout(t))
			test.before(c)
			s := c.play("claude", true, test.source).prompt(test.prompt)
			c.expect("what the session heard", s.heard, test.want...)
			c.expect("its get_brief", s.getBrief(), test.want...)
		})
	}
}

func TestAFreshSessionHearsOfUnfinishedWorkInAFewLines(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.workOnOrders("claude").end("prompt_input_exit")
	s := c.play("codex", true, "startup")
	c.expect("the first hook", s.heard, "orders is slow", "!TestSecondPage")
	if lines := strings.Count(s.heard, "\n"); lines > 10 {
		t.Errorf("it has %d lines:\n%s", lines, s.heard)
	}
	s.prompt("hi").answer("Hello.").prompt("continue")
	c.expect("the hooks after a greeting", s.heard, ordersRule, "TestSecondPage")
}

func TestContinueLaterInASessionMeansItsOwnWork(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.workOnOrders("claude").end("prompt_input_exit")
	s := c.workOnLogin().prompt("continue")
	c.expect("its get_brief", s.getBrief(), loginRule, "!TestSecondPage")
}

func TestAResumedCopyOfASessionKeepsItsTask(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	first := c.workOnOrders("claude")
	c.workOnLogin()
	fork := first.fork().prompt("Try a cursor instead.").edit("cursor.go")
	c.expect("the fork's get_brief", fork.getBrief(), ordersRule, "Try a cursor", "TestSecondPage", "!TestFrenchLabels")
	if brief := fork.getBrief(); strings.Count(brief, ordersRule) != 1 {
		t.Errorf("the history that both sessions have is not told once:\n%s", brief)
	}
}

func TestAForkFromAnEarlierPointHasWhatCameBeforeIt(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	first := c.workOnOrders("codex")
	point := first.Lines()
	first.prompt("Now cache the count.").answer("It is cached.")
	fork := &played{c: c, client: "codex", hooked: true}
	fork.Transcript = agenttest.CodexAfter(t, first.Transcript, first.Transcript, point, true)
	fork.fire("SessionStart", agenttest.Object{"source": "fork"})
	fork.prompt("Try a cursor instead.").edit("cursor.go")
	brief := c.run("baton", "pass", "--session", fork.ID)
	_, live, _ := strings.Cut(brief, "## Working on")
	c.expect("the brief", brief, ordersRule, "TestSecondPage")
	c.expect("the live work", live, "Try a cursor")
}

func TestAPlanIsCarriedOutWithWhatWasSaidWhileItWasMade(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	next := c.workOnOrders("claude").prompt("Plan it first.").carryOutPlan("# Page by a cursor\n1. Add the cursor\n2. Map pages to it\n")
	c.expect("what the new session heard", next.heard, ordersRule, "TestSecondPage", "!interrupted")
	next.edit("cursor.go").answer("The cursor is in.")
	c.expect("the handoff", c.run("baton", "pass"), ordersRule, "Map pages to it", "!> Implement the following plan")
}

func TestATaskKeepsWhatASessionDidBeforeItMovedOn(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	s := c.workOnOrders("claude")
	s.shell().run("baton", "task", "orders")
	s.edit("orders.go")
	s.shell().run("baton", "task", "login")
	s.prompt(loginRequest).edit("login.go").answer("Half is done.")
	c.expect("the first task's brief", c.run("baton", "brief", "--task", "orders"), ordersRule, "!"+loginRule)
}

func TestWordsAddedToAHandoffStayWithTheTask(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.workOnOrders("claude").end("prompt_input_exit")
	c.run("baton", "pass", "--say", "Do not add an index")
	for range 2 {
		s := c.play("codex", true, "startup").prompt("continue")
		c.expect("what the session heard", s.heard, ordersRule, "> Do not add an index")
		s.edit("orders.go").answer("Nearly there.")
	}
}

func TestAHookThatCannotFinishLeavesTheBriefToTheNext(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.run("git", "switch", "-qc", "slow-orders")
	c.workOnOrders("claude").end("prompt_input_exit")

	db, err := sql.Open("sqlite", filepath.Join(c.dir, ".git", "baton", "ledger.db"))
	c.must(err)
	defer func() { _ = db.Close() }()
	_, err = db.Exec("ALTER TABLE steps RENAME TO hidden")
	c.must(err)
	s := c.play("claude", true, "startup")
	c.expect("the failed hook", s.heard, "!TestSecondPage")
	_, err = db.Exec("ALTER TABLE hidden RENAME TO steps")
	c.must(err)

	s.prompt("Try a cursor.")
	c.expect("the next hook", s.heard, ordersRule, "TestSecondPage")
}

func TestEachTerminalGoesOnWithWhatWasClearedInIt(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	orders, login := c.workOnOrders("claude"), c.workOnLogin()
	orders.end("clear")
	first := c.play("claude", true, "clear")
	login.end("clear")
	second := c.play("claude", true, "clear")
	c.expect("the first terminal", first.prompt("continue").heard, ordersRule, "!TestFrenchLabels")
	c.expect("the second terminal", second.prompt("continue").heard, loginRule, "!TestSecondPage")
}

func TestAQuestionMayComeBeforeTheWishToGoOn(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.workOnOrders("claude").end("prompt_input_exit")
	s := c.play("claude", true, "startup").prompt("What does git status say?").answer("One file is new.")
	c.expect("what the session heard", s.prompt("ok, continue where we left off").heard, ordersRule, "TestSecondPage")
}

func TestContinueFindsWorkInAWorktreeThatTheClientMade(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	tree := *c
	tree.dir = filepath.Join(c.dir, ".claude", "worktrees", "orders")
	c.run("git", "worktree", "add", "-qb", "worktree-orders", tree.dir)
	tree.workOnOrders("claude").end("prompt_input_exit")
	c.expect("what the session heard", c.play("claude", true, "startup").prompt("continue").heard, ordersRule, tree.dir)
}

func TestASessionThatTakesBackItsContinueStartsAfresh(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.workOnOrders("claude").end("prompt_input_exit")
	s := c.play("claude", true, "startup").prompt("continue").answer("I will look at it.")
	s.fire("UserPromptSubmit", agenttest.Object{"prompt": loginRequest})
	s.Message("user", loginRequest, agenttest.Object{"parentUuid": nil})
	s.edit("login.go").answer("Half is done.")
	c.expect("the handoff", c.run("baton", "pass", "--session", s.ID), loginRule, "!"+ordersRule)
}

func TestARenamedBranchKeepsItsTask(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.run("git", "switch", "-qc", "wip")
	c.workOnOrders("claude").end("prompt_input_exit")
	c.run("git", "branch", "-m", "slow-orders")
	c.expect("what the next session heard", c.play("codex", true, "startup").heard, ordersRule, "TestSecondPage")
}

func TestASessionBringsOnlyItsLiveWorkToATaskThatItJoins(t *testing.T) {
	t.Parallel()
	c := new(newCheckout(t))
	c.workOnOrders("claude").shell().run("baton", "task", "orders")
	s := c.workOnLogin().prompt("Unrelated: page the order history by a cursor, in orders.go.")
	s.shell().run("baton", "task", "orders")
	s.edit("orders.go").answer("The cursor is in.")
	c.expect("the brief", c.run("baton", "brief", "--task", "orders"), ordersRule, "by a cursor", "!"+loginRule)
	c.expect("the list", c.run("baton", "task"), "Translate the login form")
}
