package claude

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file reads the user's words in the results of tools.

func isRejection(output string) bool {
	return strings.HasPrefix(output, "The user doesn't want to") ||
		strings.HasPrefix(output, "[Request interrupted by user") ||
		strings.HasPrefix(output, "Permission for this tool use was denied") && strings.Contains(output, "user said:\n")
}

// objection records what the user said on turning a tool call down. The user
// says it even when the call was a subagent's.
func (r reader) objection(call, output string) {
	_, said, ok := strings.Cut(output, "he user said:\n")
	if !ok {
		_, said, _ = strings.Cut(output, "reason for the rejection:")
	}
	said, _, _ = strings.Cut(said, "\n\nNote: The user's next message")
	if strings.HasPrefix(said, "The user wants to clarify these questions") ||
		strings.HasPrefix(said, "The user has indicated they have provided enough answers") {
		r.addAnswers(answersListed(said))
		return
	}
	s, _ := r.Find(call)
	turn := trail.Objection(s.Kind, strings.TrimSpace(said))
	if s.Kind == trail.Command {
		turn.Prompt = "a command that the user turned down: " + text.Head(text.Line(cmp.Or(s.Prompt, s.Text)), 60)
	}
	attach(&turn, nil)
	r.Add(turn)
}

// An answer is what the user chose or typed for one question, and the note that they added.
type answer struct{ question, text, note string }

// noAnswers is what the client writes in the place of an answer.
var noAnswers = []string{"(notes only)", "(no option selected)", "[No preference]"}

func (r reader) addAnswers(answers []answer) {
	for _, a := range answers {
		turn := trail.Step{Kind: trail.Turn, Text: a.text, Prompt: a.question, MidTurn: true}
		if !slices.Contains(noAnswers, a.text) {
			attach(&turn, nil)
			r.Add(turn)
		}
		r.Add(trail.Step{Kind: trail.Turn, Text: a.note, Prompt: a.question, MidTurn: true})
	}
}

// answered is the structured result of a question.
type answered struct {
	Answers     map[string]chosen `json:"answers"`
	Annotations map[string]struct {
		Notes      string `json:"notes"`
		Unanswered string `json:"unanswered"`
	} `json:"annotations"`
	Response string `json:"response"`     // typed in the place of the answers
	Timeout  int    `json:"afkTimeoutMs"` // after which the client closed the dialog by itself
}

// chosen is an answer. Some hosts give several choices as a list.
type chosen string

func (c *chosen) UnmarshalJSON(data []byte) error {
	var list []string
	if bytes.HasPrefix(data, []byte("[")) && jsonl.Decode(data, &list) {
		*c = chosen(strings.Join(list, ", "))
		return nil
	}
	jsonl.Decode(data, (*string)(c))
	return nil
}

// answers records the user's answers to questions asked through a tool.
func (r reader) answers(question trail.Step, output string) {
	var result answered
	jsonl.Decode(r.ToolUseResult, &result)
	if result.Timeout > 0 {
		return
	}
	answers := result.list(output)
	if len(answers) == 0 && result.Response == "" {
		answers = answersIn(output)
	}
	r.addAnswers(append(answers, answer{question: question.Asked(), text: result.Response}))
}

// list returns the answers in the order in which the result's text has them.
func (a answered) list(output string) []answer {
	questions := slices.AppendSeq(slices.Collect(maps.Keys(a.Answers)), maps.Keys(a.Annotations))
	slices.SortFunc(questions, func(x, y string) int {
		return cmp.Or(strings.Index(output, x)-strings.Index(output, y), strings.Compare(x, y))
	})
	var list []answer
	for _, question := range slices.Compact(questions) {
		one := answer{question: question, note: a.Annotations[question].Notes}
		if a.Annotations[question].Unanswered == "" {
			one.text = string(a.Answers[question])
		}
		list = append(list, one)
	}
	return list
}

var (
	answerStart = pattern.Lazy(`(?:^|[:,] )"([^"\n]*)"=`)
	answerEnd   = pattern.Lazy(`\. (You can now continue|Read the answers carefully)`)
	noteStart   = pattern.Lazy(` (user )?notes: `)
)

// answersIn reads a text that has them as "question"="answer" notes: note, "question"="answer".
func answersIn(output string) []answer {
	output = answerEnd().Split(output, 2)[0]
	texts := answerStart().Split(output, -1)
	var list []answer
	for i, m := range answerStart().FindAllStringSubmatch(output, -1) {
		parts := append(noteStart().Split(texts[i+1], 2), "")
		said, _, _ := strings.Cut(parts[0], " selected preview:")
		if end := strings.LastIndex(said, `"`); end > 0 {
			said = said[1:end]
		}
		list = append(list, answer{question: m[1], text: said, note: parts[1]})
	}
	return list
}

// answersListed reads the client's account of a dialog that the user left in order to talk.
func answersListed(account string) []answer {
	var list []answer
	for _, item := range strings.Split(account, "\n- \"")[1:] {
		item, note, _ := strings.Cut(item, "\n  User notes: ")
		item, said, _ := strings.Cut(item, "\n  Answer: ")
		item, _, _ = strings.Cut(item, "\n  (No answer")
		list = append(list, answer{question: strings.TrimSuffix(item, `"`), text: said, note: note})
	}
	return list
}

// besideResult reads what the user typed on allowing a call, which follows its result.
func (r reader) besideResult(said string) {
	said = withoutPasteTags(text.WithoutTags(said, injected))
	if strings.HasPrefix(said, interruption) {
		r.typed(content{{Type: "text", Text: said}}, true)
		return
	}
	if said != "Tool loaded." && r.byAPerson(r.marks, said) {
		r.tell(trail.Step{Kind: trail.Turn, Text: said, MidTurn: true, ID: r.UUID})
	}
}
