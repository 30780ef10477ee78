package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
)

// TestNoMoveLosesTheThread plays random days of work, and checks after each move that:
//
//   - every brief of a task has its rules, its live request and its failing test, and nothing of another task;
//   - no brief quotes as the user's what they took back, or never typed;
//   - that still holds after a client has deleted, moved or rewritten a transcript that baton saved.
//
// A subtest's name is its seed.
func TestNoMoveLosesTheThread(t *testing.T) {
	seeds, moves := 3, 8
	if longtest.Wanted() {
		seeds, moves = 16, 14
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			d := &day{checkout: new(newCheckout(t)), Rand: rand.New(rand.NewPCG(uint64(seed), 16)), hooked: seed%3 != 2}
			d.newWork()
			d.check()
			for range moves {
				d.move()
				d.check()
			}
		})
	}
}

// A day is one user's work in one checkout.
type day struct {
	*checkout
	*rand.Rand
	hooked bool
	jobs   []*job // the one that is being worked on comes last
	words  int    // how many [day.word] has made
	// notTheUsers is what was taken back, or given by somebody else.
	notTheUsers []string
}

// A job is what should be one task, with what its briefs must have.
type job struct {
	branch   string
	rules    []string
	live     string
	failing  string
	sessions []*played // the open one comes last
}

func (j *job) open() *played { return j.sessions[len(j.sessions)-1] }
func (d *day) job() *job     { return d.jobs[len(d.jobs)-1] }

// word returns one that no other text has.
func (d *day) word() string {
	d.words++
	return fmt.Sprintf("%s%c%cx", []string{"ledger", "invoice", "parcel", "tariff"}[d.IntN(4)], 'a'+d.words/26, 'a'+d.words%26)
}

func (d *day) anyClient() string { return []string{"claude", "codex"}[d.IntN(2)] }

// request returns the next request of the job, which now and then comes with a rule.
func (d *day) request() string {
	j := d.job()
	j.live = d.word()
	request := "Add a column for " + j.live + " to the report."
	if len(j.rules) == 0 || len(j.rules) < 4 && d.IntN(3) == 0 {
		j.rules = append(j.rules, "Do not change "+d.word())
		request += " " + j.rules[len(j.rules)-1] + "."
	}
	return request
}

func (d *day) work(s *played) { s.edit(strings.ToLower(d.job().failing) + ".go").answer("That is in.") }

func (d *day) begin(s *played) *played {
	d.job().sessions = append(d.job().sessions, s)
	return s
}

// wakes checks what hooks have told a session that goes on with the job.
func (d *day) wakes(s *played) {
	d.Helper()
	if d.hooked {
		d.expect("what the new session heard", s.heard, d.job().wanted()...)
	}
}

func (j *job) wanted() []string { return append(slices.Clone(j.rules), j.live, j.failing) }

func (d *day) move() {
	moves := []struct {
		name string
		play func()
	}{
		{"new work", d.newWork},
		{"back to another job", d.switchJob},
		{"another request", func() { d.work(d.job().open().prompt(d.request())) }},
		{"clear", func() { d.goOn("clear", "clear", d.job().open().client) }},
		{"restart", func() { d.goOn("prompt_input_exit", "startup", d.anyClient()) }},
		{"crash", d.crash},
		{"question in between", d.askInBetween},
		{"next session on the branch", d.nextOnBranch},
		{"join by name", d.join},
		{"pass", d.pass},
		{"fork", func() { d.work(d.begin(d.job().open().fork()).prompt(d.request())) }},
		{"rewind", d.rewind},
		{"plan", d.plan},
		{"compaction", d.compact},
		{"scheduled prompt", d.wakeUp},
		{"worktree", d.enterWorktree},
		{"folder renamed", d.renameFolder},
		{"transcript spoiled", d.spoil},
	}
	move := moves[d.IntN(len(moves))]
	d.Log(move.name, "in", d.job().open().client)
	move.play()
}

func (d *day) newWork() {
	j := &job{branch: "main", failing: "Test" + strings.ToUpper(d.word())}
	d.run("git", "switch", "-q", "--ignore-other-worktrees", "main")
	if d.IntN(2) == 0 {
		j.branch = "topic-" + d.word()
		d.run("git", "switch", "-qc", j.branch)
	}
	d.jobs = append(d.jobs, j)
	s := d.begin(d.play(d.anyClient(), d.hooked, "startup")).prompt(d.request())
	d.work(s.fail(strings.ToLower(j.failing), j.failing))
}

// switchJob goes back to a session that was left open beside the others.
func (d *day) switchJob() {
	i := d.IntN(len(d.jobs))
	j := d.jobs[i]
	if j.open().c.dir != d.dir {
		return
	}
	d.jobs = append(slices.Delete(d.jobs, i, i+1), j)
	d.run("git", "switch", "-q", "--ignore-other-worktrees", j.branch)
	d.work(j.open().prompt(d.request()))
}

func (d *day) goOn(reason, source, client string) {
	if reason != "" {
		d.job().open().end(reason)
	}
	s := d.begin(d.play(client, d.hooked, source))
	s.prompt([]string{"continue", "carry on", "Pick up where we left off."}[d.IntN(3)])
	d.wakes(s)
	d.work(s)
}

func (d *day) crash() {
	s := d.job().open().prompt(d.request())
	s.Call("lost", "Bash", agenttest.Object{"command": "sleep 100"}).Raw(`{"type":"assistant","mess`)
	d.goOn("", "startup", d.anyClient())
}

func (d *day) askInBetween() {
	if d.job().branch != "main" {
		return
	}
	d.job().open().end("prompt_input_exit")
	question := []string{"hi", "which Go version is this?"}[d.IntN(2)]
	d.play(d.anyClient(), d.hooked, "startup").prompt(question).answer("Hello. It is the latest.").end("prompt_input_exit")
	d.goOn("", "startup", d.anyClient())
}

func (d *day) nextOnBranch() {
	if d.job().branch == "main" {
		return
	}
	s := d.begin(d.play(d.anyClient(), d.hooked, "startup"))
	d.wakes(s)
	d.work(s.prompt(d.request()))
}

func (d *day) join() {
	var handoff struct{ Task string }
	d.must(json.Unmarshal([]byte(d.run("baton", "pass", "--json", "--session", d.job().open().ID)), &handoff))
	s := d.begin(d.play(d.anyClient(), d.hooked, "startup")).prompt(d.request())
	s.shell().run("baton", "task", handoff.Task)
	d.work(s)
}

func (d *day) pass() {
	brief := d.run("baton", "pass", "--session", d.job().open().ID)
	d.work(d.begin(d.play(d.anyClient(), d.hooked, "startup")).prompt(brief))
}

func (d *day) rewind() {
	regretted := "Drop every " + d.word()
	d.notTheUsers = append(d.notTheUsers, regretted)
	d.work(d.job().open().retype(regretted+".", d.request()))
}

func (d *day) plan() {
	s := d.job().open()
	if s.client != "claude" {
		return
	}
	s.prompt(d.request())
	next := d.begin(s.carryOutPlan("# The column for " + d.job().live + "\n1. Add it\n2. Test it\n"))
	d.wakes(next)
	d.work(next)
}

func (d *day) compact() {
	s := d.job().open()
	s.fire("PreCompact", nil)
	s.heard = ""
	s.fire("SessionStart", agenttest.Object{"source": "compact"})
	d.wakes(s)
}

func (d *day) wakeUp() {
	s := d.job().open()
	if s.client != "claude" {
		return
	}
	order := "Deploy " + d.word()
	d.notTheUsers = append(d.notTheUsers, order)
	s.fire("UserPromptSubmit", agenttest.Object{"prompt": order})
	s.Message("user", order, agenttest.Object{"isMeta": true, "promptSource": "system", "turnOrigin": "scheduled"})
	s.answer("Not yet.")
}

// enterWorktree moves a job on a topic branch to a worktree of its own, where the day goes on.
func (d *day) enterWorktree() {
	j := d.job()
	if j.branch == "main" || filepath.Base(d.dir) != "shop" {
		return
	}
	d.run("baton", "pass", "--session", j.open().ID)
	d.run("git", "switch", "-q", "main")
	tree := *d.checkout
	tree.dir = filepath.Join(filepath.Dir(d.dir), j.branch)
	d.run("git", "worktree", "add", "-q", tree.dir, j.branch)
	d.checkout = &tree
	d.nextOnBranch()
}

func (d *day) renameFolder() {
	if filepath.Base(d.dir) != "shop" {
		return
	}
	renamed := *d.checkout
	renamed.dir = filepath.Join(filepath.Dir(d.dir), "store")
	d.job().open().end("prompt_input_exit")
	d.must(os.Rename(d.dir, renamed.dir))
	d.checkout = &renamed
	d.goOn("", "startup", d.anyClient())
}

// spoil does to a saved transcript what clients do to their old ones.
func (d *day) spoil() {
	j := d.job()
	d.run("baton", "pass", "--session", j.open().ID)
	if len(j.sessions) < 2 {
		return
	}
	s := j.sessions[d.IntN(len(j.sessions)-1)]
	data, err := os.ReadFile(s.Path)
	if err != nil {
		return // it is gone already
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	switch d.IntN(4) {
	case 0:
		d.must(os.Remove(s.Path))
	case 1:
		d.must(os.WriteFile(s.Path, nil, 0o600))
	case 2:
		d.must(os.WriteFile(s.Path, bytes.Join(slices.Delete(lines, 1, max(1, len(lines)/2)), nil), 0o600))
	case 3:
		elsewhere := filepath.Join(filepath.Dir(filepath.Dir(s.Path)), "moved")
		d.must(os.MkdirAll(elsewhere, 0o700))
		d.must(os.Rename(s.Path, filepath.Join(elsewhere, filepath.Base(s.Path))))
	}
}

var userLine = regexp.MustCompile(`(?m)^\s*(\d+\. |- )?> .*|^# Handoff.*`)

// check reads the job's brief through each door. With no hooks, a handoff is what saves sessions,
// so it is not made every time: several moves must also hold up that baton sees only afterwards.
func (d *day) check() {
	d.Helper()
	j := d.job()
	s := j.open()
	briefs := map[string]string{"baton brief": s.shell().run("baton", "brief"), "get_brief": s.getBrief()}
	if d.hooked || d.IntN(3) == 0 {
		briefs["baton pass"] = d.run("baton", "pass", "--session", s.ID)
		briefs["a person's baton brief"] = d.run("baton", "brief")
	}
	phrases := j.wanted()
	for _, other := range d.jobs[:len(d.jobs)-1] {
		phrases = append(phrases, "!"+other.failing, "!> "+other.rules[0])
	}
	for door, brief := range briefs {
		d.expect(door, brief, phrases...)
		quoted := strings.Join(userLine.FindAllString(brief, -1), "\n")
		for _, words := range d.notTheUsers {
			d.expect("the user's lines of "+door, quoted, "!"+words)
		}
	}
}
