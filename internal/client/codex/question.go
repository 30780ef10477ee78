package codex

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A question is one of request_user_input, which waits for the answer, or of request_user_input_async.
type question struct {
	ID       string           `json:"id"`
	Question string           `json:"question"`
	Title    string           `json:"title"`
	Options  []jsontext.Value `json:"options"` // each a label, or an object
}

func (q question) text() string { return strings.TrimSpace(cmp.Or(q.Question, q.Title)) }

func (q question) choices() []trail.Choice {
	list := make([]trail.Choice, len(q.Options))
	for i, option := range q.Options {
		jsonl.Decode(option, &list[i].Label)
		jsonl.Decode(option, &list[i])
	}
	return list
}

// idsNote names the note that has the fingerprints of the ids of a call's questions, in order.
func idsNote(key string) string { return "questions " + key }

// ask reads a call that waits for the user's answers.
func (r reader) ask(key string, questions []question) {
	s := trail.Step{Kind: trail.Question, Key: key}
	var ids []string
	for _, q := range questions {
		s.Ask(text.Line(q.text()), q.choices()...)
		ids = append(ids, trail.Fingerprint(q.ID))
	}
	r.Note(idsNote(key), strings.Join(ids, " "))
	r.Add(s)
}

// answered reads the result of such a call. Each answer is a turn, with its own question.
func (r reader) answered(call trail.Step, output string) {
	var result struct {
		Answers map[string]struct {
			Answers []string `json:"answers"`
		} `json:"answers"`
	}
	jsonl.Decode([]byte(output), &result)
	ids := strings.Fields(r.Cursor.Notes[idsNote(call.Key)])
	delete(r.Cursor.Notes, idsNote(call.Key))
	r.Update(call.Key, func(s *trail.Step) { s.Outcome = trail.OK })

	asked := slices.DeleteFunc(strings.Split(call.Text, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "Choices: ")
	})
	place := func(id string) int { return slices.Index(ids, trail.Fingerprint(id)) }
	inOrder := slices.Sorted(maps.Keys(result.Answers))
	slices.SortStableFunc(inOrder, func(a, b string) int { return place(a) - place(b) })
	for _, id := range inOrder {
		prompt := strings.Join(asked, "\n")
		if i := place(id); i >= 0 && len(asked) == len(ids) {
			prompt = asked[i]
		}
		r.answer(prompt, result.Answers[id].Answers...)
	}
}

// answer adds what the user chose, and the note that they wrote on it.
func (r reader) answer(asked string, words ...string) {
	for i, said := range words {
		words[i] = strings.TrimPrefix(said, "user_note: ")
	}
	r.Add(trail.Step{Kind: trail.Turn, Text: strings.Join(words, "\n"), Prompt: asked, MidTurn: true})
}

// An answer that comes later names its question by its text.
func questionKey(asked string) string {
	return "question " + trail.Fingerprint(strings.TrimSpace(asked))
}

// askAndGoOn reads questions that the agent does not wait for. Both the call and an event have them.
func (r reader) askAndGoOn(questions []question) {
	for _, q := range questions {
		s := trail.Step{Key: questionKey(q.text()), Outcome: trail.Running, Background: true}
		s.Ask(q.text(), q.choices()...)
		if before, ok := r.Find(s.Key); !ok || before.Seq < r.lastPrompt() {
			r.Add(s)
		}
	}
}

// answeredLater reads a prompt that holds answers to those, and reports whether it is one.
func (r reader) answeredLater(said string) bool {
	const tag = "send_user_message_question_reply"
	if !strings.HasPrefix(said, "<"+tag+">") {
		return false
	}
	encoded, _ := text.Tagged(said, tag)
	if strings.HasPrefix(encoded, "{") {
		encoded = "[" + encoded + "]"
	}
	var replies []struct {
		Question string `json:"question"`
		Answer   string `json:"answer"`
	}
	if !jsonl.Decode([]byte(encoded), &replies) || len(replies) == 0 {
		return false
	}
	for _, reply := range replies {
		r.Update(questionKey(reply.Question), func(s *trail.Step) { s.Outcome = trail.OK })
		r.answer(reply.Question, reply.Answer)
	}
	_, typed, _ := strings.Cut(said, "</"+tag+">")
	r.Add(trail.Step{Kind: trail.Turn, Text: typed, MidTurn: true})
	return true
}
