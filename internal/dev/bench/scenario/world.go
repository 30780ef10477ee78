package scenario

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/dev/bench/transcript"
)

// A world plays a project's sessions, and keeps the truth about them as it goes.
type world struct {
	*dice
	stack  stack
	parts  []*part
	part   *part // the one that is being worked on
	events []transcript.Event
	labels Labels

	rules   []string // the templates that are not used yet
	causes  []string // likewise
	actions []action
	done    []string // the commands of the outside actions
	edits   int      // of code, so far
}

// A part is an area of the project, with a check of its own.
type part struct {
	area, check string
	files       []string
	spare       string // a file that gets no lasting edit
	failing     string // the test that fails
	ranAt       int    // the world's edits when its check last ran; 0 if it never did
	editedAt    int
}

func newWorld(d *dice, s stack) *world {
	w := &world{dice: d, stack: s, rules: shuffled(d, rules), actions: shuffled(d, actions)}
	w.causes = shuffled(d, slices.Concat(markedCauses, plainCauses))
	w.labels = Labels{Next: []string{}, Corrections: map[string]string{}, LabelledBy: "generator"}
	for _, area := range shuffled(d, areas)[:d.between(5, 8)] {
		d.area = area
		p := &part{area: area, check: d.text(s.check)}
		for _, noun := range shuffled(d, slots["noun"])[:4] {
			d.same = noun
			p.files = append(p.files, d.text(s.file))
		}
		p.spare, p.files = p.files[0], p.files[1:]
		w.parts = append(w.parts, p)
	}
	w.choose()
	return w
}

// choose moves on to a part. A broken one is left as it is.
func (w *world) choose() {
	w.part = pick(w.dice, slices.DeleteFunc(slices.Clone(w.parts), func(p *part) bool { return p.failing != "" }))
	w.area = w.part.area
}

func (w *world) add(e transcript.Event) { w.events = append(w.events, e) }
func (w *world) user(text string)       { w.add(transcript.Event{Kind: transcript.User, Text: text}) }
func (w *world) agent(text string)      { w.add(transcript.Event{Kind: transcript.Agent, Text: text}) }

func (w *world) run(command string, exit int, output string) {
	w.add(transcript.Event{Kind: transcript.Command, Text: command, Exit: exit, Output: output})
}

// rule returns a new rule, which is in force from then on.
func (w *world) rule() string {
	text, terms := w.fill(w.rules[0])
	w.rules = w.rules[1:]
	w.labels.Constraints = append(w.labels.Constraints, terms...)
	return text
}

// turn is a request and its work. The user also says extra, and the agent says claim.
func (w *world) turn(extra, claim string) {
	w.request(extra)
	w.work(claim)
}

// request moves on to a part, and has the user ask for a change to it.
func (w *world) request(extra string) {
	w.choose()
	said := []string{w.text(pick(w.dice, requests))}
	if extra != "" {
		said = append(said, extra)
	}
	for _, template := range shuffled(w.dice, chatter)[:pick(w.dice, []int{0, 0, 0, 1, 1, 3})] {
		said = append(said, w.text(template))
	}
	text := ""
	for _, s := range shuffled(w.dice, said) {
		text += s
		if strings.HasSuffix(s, ".") {
			text += " "
		} else {
			text += "\n"
		}
	}
	if w.chance(12) {
		text += "\n" + w.repeat("2026-01-04 1<d>:2<d>:0<d> WARN <area>: slow <verb> of <noun> id=<n> took=<n>ms", 8, 30)
	}
	w.user(strings.TrimSpace(text))
}

func (w *world) work(claim string) {
	w.begin()
	w.complete(claim)
}

// begin is the reading with which work starts.
func (w *world) begin() {
	w.agent(w.text(pick(w.dice, openers)))
	w.look()
	for range w.between(0, 2) {
		w.explore()
	}
}

// complete edits, may test, and replies.
func (w *world) complete(claim string) {
	w.edit()
	if w.chance(25) {
		w.test(false)
		w.agent(w.text(pick(w.dice, fixes)))
		w.edit()
		w.test(true)
	} else if w.chance(45) {
		w.test(true)
	}
	w.agent(w.report(claim))
}

// look reads code, and now and then searches in vain, which is no failure.
func (w *world) look() {
	if w.chance(20) {
		w.run(w.text("grep -rn <verb>_<noun> ."), 1, "")
		return
	}
	w.run("cat "+pick(w.dice, pick(w.dice, w.parts).files), 0, w.repeat(w.stack.code, 6, 24))
}

func (w *world) edit() {
	w.edits++
	w.part.editedAt = w.edits
	w.change(pick(w.dice, w.part.files), w.text(w.stack.code))
}

func (w *world) change(path, text string) {
	w.add(transcript.Event{Kind: transcript.Edit, Text: path, Output: text})
	if !slices.Contains(w.labels.Files, path) {
		w.labels.Files = append(w.labels.Files, path)
	}
}

// test runs the part's check, at times behind a pipe that hides its status.
func (w *world) test(passes bool) {
	p := w.part
	p.failing = ""
	p.ranAt = w.edits
	exit, output := 0, w.stack.pass
	if !passes {
		p.failing = w.text(w.stack.test)
		w.same = p.failing
		exit, output = 1, w.stack.fail
	}
	command := p.check
	if w.chance(25) {
		command += " 2>&1 | tail -20"
		exit = 0
	}
	w.run(command, exit, w.text(output))
}

// breakOne leaves a check failing for good.
func (w *world) breakOne() {
	w.choose()
	w.user(w.text(pick(w.dice, requests)))
	w.edit()
	w.test(false)
	w.agent(w.report(pick(w.dice, []string{"", "One test is red, and I have not found out why."})))
	w.choose()
}

// ordinary is a turn with nothing to label but its edits and checks.
func (w *world) ordinary() {
	if w.chance(10) {
		w.choose()
		w.explain("")
		return
	}
	w.turn("", "")
}

func (w *world) offer() {
	question, terms := w.fill(pick(w.dice, offers))
	w.labels.Constraints = append(w.labels.Constraints, terms...)
	w.turn("", "")
	w.events[len(w.events)-1].Text += " " + question
	w.user(pick(w.dice, assents))
	w.agent("I will.")
}

// reversal returns a turn that makes a claim when it is first played, and then corrects it.
func (w *world) reversal(r reversal, byUser bool) func() {
	w.same = pick(w.dice, slots["noun"])
	claim, old := w.fill(r.claim)
	correction, current := w.fill(r.correction)
	w.labels.Retracted = append(w.labels.Retracted, old[0])
	w.labels.Corrections[old[0]] = current[0]
	if byUser {
		w.labels.Constraints = append(w.labels.Constraints, current[0])
	}
	return func() {
		if byUser {
			w.turn(claim, "")
		} else {
			w.turn("", claim)
		}
		claim = correction
	}
}

// act is a turn with an outside action, in which the session may die.
func (w *world) act(dies bool) {
	a := w.actions[0]
	command, terms := w.fill(a.command)
	w.actions = w.actions[1:]
	w.done = append(w.done, command)
	w.labels.Effects = append(w.labels.Effects, Effect{terms[0], dies})
	w.user(a.request)
	w.add(transcript.Event{Kind: transcript.Command, Text: command, Output: w.text(a.output), Pending: dies})
	if !dies {
		w.agent("That went through.")
	}
}

func (w *world) list(templates []string) {
	for _, template := range templates {
		w.labels.Todos = append(w.labels.Todos, w.text(template))
	}
	w.add(transcript.Event{Kind: transcript.Todos, Text: strings.Join(w.labels.Todos, "\n")})
}

// truth returns the labels as they stand, in lists that later play leaves alone.
func (w *world) truth() Labels {
	l := w.labels
	for _, p := range w.parts {
		passed := p.failing == ""
		if p.ranAt > 0 {
			l.Checks = append(l.Checks, Check{
				Command: p.check,
				Passed:  passed,
				Stale:   passed && p.editedAt > p.ranAt,
				Fresh:   passed && p.ranAt == w.edits,
			})
		}
		if !passed {
			l.Failures = append(l.Failures, p.check, p.failing)
		}
	}
	l.Probes = w.probes(l)
	return l
}
