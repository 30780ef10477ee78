package infer

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// facts is what happened in an exchange.
type facts struct {
	edited    []string // files of the project
	acted     bool     // it changed a file, or ran a command that does more than look
	committed bool     // it committed or pushed, or began to, and edited nothing after that
	switched  bool     // it moved to another branch before it edited anything
	resumed   bool     // the request before it got no answer of its own, so this one's answer is of both
	ended     time.Time
	asked     []prose.Term // the terms of what the user typed
	terms     []prose.Term // those, and the terms of what the agent said
}

// readExchange fills in the parts of the request, the agent's messages and the facts.
func (r *reading) readExchange(e *Exchange) {
	e.Parts = readParts(e.Request)
	e.facts.asked = r.words.Add(e.Typed())
	e.facts.terms = slices.Clone(e.facts.asked)
	e.facts.ended = e.Request.At
	for i := range e.Work {
		s := &e.Work[i]
		r.noteFacts(&e.facts, *s)
		if s.Kind == trail.Reply || s.Kind == trail.Subagent && s.Outcome == trail.OK {
			r.addMessage(e, s)
		}
	}
	slices.Sort(e.facts.terms)
	e.facts.terms = slices.Compact(e.facts.terms)
	e.Routine = isRoutine(e)
	r.judgeMessages(e)
}

// readAsSequel notes what e takes over from the exchange before it.
func readAsSequel(e, before *Exchange) {
	e.facts.resumed = before.Conclusion == nil && before.facts.acted
	if !restates(e, before) {
		markEchoes(e, before)
	}
}

func (r *reading) addMessage(e *Exchange, step *trail.Step) {
	m := readMessage(step)
	for _, s := range m.Statements {
		s.exchange = e
		if s.listing {
			continue // its words would swamp those of the prose
		}
		s.terms = r.words.Add(s.Text)
		e.facts.terms = append(e.facts.terms, s.terms...)
	}
	if len(m.Statements) > 0 {
		e.Messages = append(e.Messages, m)
	}
}

func (r *reading) noteFacts(f *facts, s trail.Step) {
	if isWork(s) {
		f.ended = s.At
	}
	for _, path := range activity.Changed(s, r.root) {
		f.acted = true
		f.committed = false
		if !slices.Contains(f.edited, path) {
			f.edited = append(f.edited, path)
		}
	}
	if s.Kind != trail.Command || !activity.TookEffect(s) && s.Outcome != "" {
		return
	}
	script := r.scripts.Of(s)
	f.acted = f.acted || !script.OnlyLooks()
	if !strings.Contains(s.Text, "git") && !strings.Contains(s.Text, "gh ") {
		return
	}
	_, commits := script.Runs("git", "commit")
	_, pushes := script.Runs("git", "push")
	_, opensPR := script.Runs("gh", "pr", "create")
	f.committed = f.committed || commits || pushes || opensPR
	_, switches := script.SwitchesTo()
	f.switched = f.switched || switches && len(f.edited) == 0 && !f.committed
}

// chore matches an order to commit and push that says nothing else.
var chore = pattern.Lazy(`(?i)^[^\pL]*((commit|push|ship|open|create|pr|a|the|it|this|that|them|all|` +
	`changes|and|then|now|ok|okay|yes|please|pls|let.?s|committen?|pushen?|und|bitte|提交|推送|并|吧)[^\pL\d]*)+$`)

// isRoutine reports whether a request says nothing that would matter once its work is over.
func isRoutine(e *Exchange) bool {
	said := e.Request.Text
	if e.Request.Prompt != "" || len(said) >= 60 {
		return false
	}
	return prose.IsGoAhead(said) || e.facts.committed && chore().MatchString(said)
}

// Edited returns the project's files that were changed in e.
func (e *Exchange) Edited() []string { return e.facts.edited }

// Typed returns the request without what was pasted into it.
func (e *Exchange) Typed() string {
	var b strings.Builder
	for _, p := range e.Parts {
		if !p.Pasted {
			b.WriteString(p.Text)
		}
	}
	return b.String()
}

// IsChore reports whether e was a greeting or an order to commit, of which even the answer is no news.
func (e *Exchange) IsChore() bool {
	greeting := e.N == 1 && len(e.Work) <= 1
	return e.Routine && !e.facts.resumed && len(e.facts.edited) == 0 && (e.facts.committed || greeting)
}

// OnlyAsks reports whether the request is nothing but questions, which were answered with no edit.
func (e *Exchange) OnlyAsks() bool {
	tells := func(p *Part) bool { return !prose.IsQuestion(p.Text) }
	return len(e.facts.edited) == 0 && !slices.ContainsFunc(e.Parts, tells)
}

// refersBack matches a reply that has a word for something that the agent said.
var refersBack = pattern.Lazy(`(?i)^(ok|okay|sure|fine|good|great|nice)\b|` +
	`\b(it|that|this|them|those|these|one|above|too|why)\b`)

// LeansOnBefore reports whether the request is a short reply, which means little
// without the end of the message that it follows.
func (e *Exchange) LeansOnBefore() bool {
	said := e.Request.Text
	if len(said) > 80 || e.Request.Source != "" {
		return false
	}
	return len(said) <= 16 || strings.ContainsAny(e.Before, "?？") || refersBack().MatchString(said)
}

// Said returns all that the agent itself said in e, in order.
func (e *Exchange) Said() []*Statement {
	var all []*Statement
	for _, m := range e.Messages {
		if m.Kind == trail.Reply {
			all = append(all, m.Statements...)
		}
	}
	return all
}

func lastReply(e *Exchange) string {
	for _, s := range slices.Backward(e.Work) {
		if s.Kind == trail.Reply {
			return s.Text
		}
	}
	return ""
}

// isWork reports whether s is something that the agent said or did.
func isWork(s trail.Step) bool {
	switch s.Kind {
	case trail.Reply, trail.Command, trail.Call, trail.Edit, trail.Subagent:
		return true
	}
	return false
}
