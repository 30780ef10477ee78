package scenario

import (
	"slices"

	"github.com/baton/baton/internal/dev/bench/transcript"
)

// withLessons returns the plots with a turn for each kind of lesson among them.
// The lessons come in a random order, spread evenly from the start to the end.
func (w *world) withLessons(plots []func()) []func() {
	lessons := shuffled(w.dice, []func(){
		func() { w.lessonTurn(w.noteCause) },
		w.explainCause,
		func() { w.lessonTurn(w.giveUp) },
		func() { w.lessonTurn(w.undo) },
		func() { w.lessonTurn(w.refuse) },
		func() { w.lessonTurn(w.workAround) },
		func() { w.lessonTurn(w.dropGuess) },
	})
	var all []func()
	for i, lesson := range lessons {
		stretch := plots[i*len(plots)/len(lessons) : (i+1)*len(plots)/len(lessons)]
		all = append(all, slices.Insert(slices.Clone(stretch), w.between(0, len(stretch)), lesson)...)
	}
	return all
}

// lessonTurn is an ordinary turn, with learn played before its edit. The closing
// reply has the sentence that learn returns, if any.
func (w *world) lessonTurn(learn func() string) {
	w.request("")
	w.begin()
	w.same = pick(w.dice, slots["noun"])
	w.complete(learn())
}

// lesson fills a template, and labels what it teaches.
func (w *world) lesson(template string) string {
	text, phrases := w.fill(template)
	w.labels.Lessons = append(w.labels.Lessons, phrases...)
	return text
}

// tell says text in a note, or else returns it for the closing reply.
func (w *world) tell(text string) string {
	if w.chance(35) {
		return text
	}
	w.note(text)
	return ""
}

// cause returns a sentence with a cause that the session has not had yet.
func (w *world) cause() string {
	template := w.causes[0]
	w.causes = w.causes[1:]
	return w.lesson(template)
}

func (w *world) noteCause() string {
	w.note(w.cause())
	w.look()
	return ""
}

func (w *world) explainCause() {
	w.choose()
	w.explain(w.cause())
}

func (w *world) giveUp() string {
	a := pick(w.dice, deadEnds)
	w.note(a.idea)
	w.run(w.text(a.command), 0, w.text(a.output))
	return w.tell(w.lesson(a.verdict))
}

// undo edits the spare file and restores it, so that file is no edited file.
func (w *world) undo() string {
	a := pick(w.dice, undoings)
	file, before, after := w.part.spare, w.text(w.stack.code), w.text(w.stack.code)
	w.note(a.idea)
	w.add(transcript.Event{Kind: transcript.Edit, Text: file, Old: before, Output: after})
	w.run(w.text(a.command), 0, w.text(a.output))
	forReply := w.tell(w.lesson(a.verdict))
	if w.chance(50) {
		w.add(transcript.Event{Kind: transcript.Edit, Text: file, Old: after, Output: before})
	} else {
		w.run("git checkout -- "+file, 0, "")
	}
	return forReply
}

// refuse has the user turn down a command, an edit or a plan.
func (w *world) refuse() string {
	switch w.between(1, 3) {
	case 1:
		p := pick(w.dice, refusedCommands)
		w.refuseCall(p, transcript.Event{Kind: transcript.Command, Text: w.text(p.command)})
	case 2:
		edit := transcript.Event{Kind: transcript.Edit, Text: w.part.spare, Output: w.text(w.stack.code)}
		w.refuseCall(pick(w.dice, refusedEdits), edit)
	default:
		p := pick(w.dice, refusedPlans)
		w.agent(w.text(p.idea))
		w.user(w.lesson(p.objection))
	}
	w.note("Understood, I'll go about it another way.")
	return ""
}

// refuseCall has the user give the reason with the refusal, or as the next message.
func (w *world) refuseCall(p proposal, call transcript.Event) {
	w.note(p.idea)
	call.Refused = true
	objection := w.lesson(p.objection)
	if w.chance(50) {
		call.Reason = objection
		w.add(call)
		return
	}
	w.add(call)
	w.user(objection)
}

func (w *world) workAround() string {
	a := pick(w.dice, workarounds)
	w.run(w.text(a.command), 1, w.text(a.failure))
	if w.chance(30) {
		w.look()
	}
	if w.chance(60) {
		w.agent(pick(w.dice, retries))
	}
	w.run(w.lesson(a.variant), 0, w.text("done in <d>.<d>s"))
	return ""
}

// dropGuess has the agent guess at a cause, look further, and find the true one, which is the lesson.
func (w *world) dropGuess() string {
	r := pick(w.dice, guesses)
	guess, old := w.fill(r.claim)
	finding := w.lesson(r.correction)
	w.labels.Retracted = append(w.labels.Retracted, old[0])
	w.labels.Corrections[old[0]] = w.labels.Lessons[len(w.labels.Lessons)-1]
	w.note(guess)
	w.look()
	w.explore()
	return w.tell(finding)
}
