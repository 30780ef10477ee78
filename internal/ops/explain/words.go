package explain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// stories holds, by a session's key, its main agent's steps after those of the sessions that were handed over to it.
// Words that the user took back are [trail.Erased] there.
type stories map[string][]trail.Step

// A scene is what came before an edit, and after it.
type scene struct {
	before, after []trail.Step
	bySubagent    bool
}

func (all stories) around(tx *txn.Tx, edit trail.Step) (scene, error) {
	key := edit.Session.Key()
	if all[key] == nil {
		steps, err := trail.Lineage(story.Archive{Tx: tx}, trail.Origin{Session: key})
		if err != nil {
			return scene{}, err
		}
		all[key] = mainThread(steps)
	}
	steps := all[key]
	at := len(steps)
	for at > 0 && !precedes(steps[at-1], edit) {
		at--
	}
	return scene{before: steps[:at], after: steps[at:], bySubagent: edit.Sub}, nil
}

// precedes goes by time for a subagent's edit, whose number says only when it was read.
func precedes(s, edit trail.Step) bool {
	if s.Session.Key() == edit.Session.Key() && !edit.Sub {
		return s.Seq < edit.Seq
	}
	return !s.At.After(edit.At)
}

func mainThread(steps []trail.Step) (main []trail.Step) {
	kept := map[string]bool{}
	for _, s := range infer.Kept(steps) {
		kept[s.Ref] = true
	}
	for _, s := range steps {
		switch {
		case s.Sub, s.Kind == trail.Rewind:
		case kept[s.Ref]:
			main = append(main, s)
		default:
			main = append(main, trail.Step{Kind: trail.Erased, Seq: s.Seq, At: s.At, Session: s.Session})
		}
	}
	return main
}

// request returns the last turn before the edit that asks for something. A bare "go ahead" does not, nor does
// a remark in the middle of the agent's work. It stops at a step that is gone, which may be that turn.
func (c scene) request() (trail.Step, bool) {
	for _, s := range slices.Backward(c.before) {
		if s.Kind == trail.Erased {
			break
		}
		if s.Kind == trail.Turn && !s.MidTurn && !prose.IsGoAhead(s.Text) {
			return s, true
		}
	}
	return trail.Step{}, false
}

// turns returns the indexes of the turns that led to the edit, in order: the last one that
// makes sense alone, and the two latest after it. If none of the last few does, it is only those two.
func (c scene) turns() (indexes []int) {
	const latest, furthest = 2, 5
	seen := 0
	for i, s := range slices.Backward(c.before) {
		if s.Kind == trail.Erased || seen == furthest {
			break
		}
		if s.Kind != trail.Turn {
			continue
		}
		seen++
		if !s.MidTurn && !leansOnReply(s) && s.ByAPerson() {
			indexes = append(indexes, i)
			break
		}
		if seen == 1 || len(indexes) < latest && !prose.IsGoAhead(s.Text) {
			indexes = append(indexes, i)
		}
	}
	slices.Reverse(indexes)
	return indexes
}

// leansOnReply reports whether a turn only takes up what the agent had said, as "yes, do 2" does.
func leansOnReply(turn trail.Step) bool {
	const terse, short = 20, 120
	answers := prose.IsGoAhead(turn.Text) || prose.IsYesOrNo(turn.Text) || prose.ChosenLabels(turn.Text) != nil
	return len(turn.Text) < terse || answers && len(turn.Text) < short
}

// An excerpt is the lines that are asked about, and some near them.
type excerpt struct{ own, near []string }

// maxQuote is the size at which a quote of the agent is cut.
const maxQuote = 600

// explain returns the turns that led to the edit, what the agent said as it went to make it, and the passage of its
// other replies that bears most on the lines. They are in the order in which they were said.
func (c scene) explain(file string, lines excerpt) (list []view.Entry) {
	turns := c.turns()
	said := map[int]string{} // by the index of a step in all
	for _, i := range turns {
		said[i] = c.before[i].Text
	}
	all := slices.Concat(c.before, c.after)
	lead := c.lead()
	if lead >= 0 {
		said[lead] = text.Ends(cmp.Or(all[lead].Prompt, all[lead].Text), maxQuote)
	}
	replies := slices.DeleteFunc(c.replies(turns), func(i int) bool { return i == lead })
	if at, quote := bestPassage(all, replies, len(c.before), file, lines); quote != "" {
		said[at] = text.Head(quote, maxQuote)
	}
	for i, s := range all {
		if quote, quoted := said[i]; quoted {
			e := entryOf(s)
			e.Text = quote
			list = append(list, e)
		}
	}
	return list
}

// lead returns the index of the agent's last words shortly before the edit, or of the assignment of
// the subagent that made it, or -1.
func (c scene) lead() int {
	const furthest = 4 // steps, after which the words are about something else
	for i, s := range slices.Backward(c.before) {
		switch {
		case c.bySubagent && s.Kind == trail.Subagent && c.onlySubagentBy(i):
			return i
		case s.Kind == trail.Turn, s.Kind == trail.Erased, s.Kind == trail.Marker, len(c.before)-i > furthest:
			return -1
		case s.Kind == trail.Reply:
			return i
		}
	}
	return -1
}

// onlySubagentBy reports whether the subagent at an index was the only one that the agent started just then.
func (c scene) onlySubagentBy(i int) bool {
	isOther := func(j int) bool { return j >= 0 && j < len(c.before) && c.before[j].Kind == trail.Subagent }
	return !isOther(i-1) && !isOther(i+1)
}

// replies returns the indexes of those from the first of the turns up to the next request after the edit.
func (c scene) replies(turns []int) (indexes []int) {
	if len(turns) == 0 {
		return nil
	}
	for i := turns[0]; i < len(c.before); i++ {
		if c.before[i].Kind == trail.Reply {
			indexes = append(indexes, i)
		}
	}
	for i, s := range c.after {
		if s.Kind == trail.Turn && !s.MidTurn || s.Kind == trail.Erased {
			break
		}
		if s.Kind == trail.Reply {
			indexes = append(indexes, len(c.before)+i)
		}
	}
	return indexes
}

// A passage is a paragraph or an item of a reply.
type passage struct {
	step  int
	text  string
	terms []prose.Term
}

// bestPassage returns the passage of some replies that shares most with the lines and their file's name.
// If none shares much, it is the start of the last reply after the edit, with which the agent concluded.
func bestPassage(steps []trail.Step, replies []int, edit int, file string, lines excerpt) (step int, quote string) {
	var words prose.Vocabulary
	var passages []passage
	for _, i := range replies {
		for _, s := range passagesIn(steps[i].Text) {
			passages = append(passages, passage{step: i, text: s, terms: words.Add(s)})
		}
	}
	own := words.TermsOf(strings.Join(lines.own, "\n"))
	near := words.TermsOf(strings.Join(lines.near, "\n"))
	words.Rate()
	most := 1.5 // what one name, or a few words, are worth
	for _, p := range passages {
		score := words.TotalSalience(prose.Shared(p.terms, own)) + words.TotalSalience(prose.Shared(p.terms, near))/3
		if strings.Contains(p.text, path.Base(file)) {
			score++
		}
		score /= max(1, float64(len(p.text))/maxQuote) // what is cut off would not be seen
		if score >= most {
			step, quote, most = p.step, p.text, score
		}
	}
	if quote != "" || len(replies) == 0 {
		return step, quote
	}
	last := replies[len(replies)-1]
	if last < edit || steps[last].Interim {
		return 0, ""
	}
	return last, text.Head(steps[last].Text, maxQuote/2)
}

// passagesIn splits a reply, and leaves out its code. A line that leads into a list goes with that.
func passagesIn(reply string) (passages []string) {
	for _, section := range outline.Parse(reply).Sections {
		for i, b := range section.Blocks {
			end := i + 1
			for b.Leads() && end < len(section.Blocks) && section.Blocks[end].Item {
				end++
			}
			if !b.Code {
				passages = append(passages, outline.Join(section.Blocks[i:end]))
			}
		}
	}
	return passages
}

func entryOf(s trail.Step) view.Entry {
	return view.StepEntry(s, s.Session.Client)
}
