package story

import (
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
)

// This file quotes the agent, in whole sentences, with every cut between them marked.

// worthOf places a statement's weight among the worths of other things.
func worthOf(s *infer.Statement) page.Worth {
	if s.Slight {
		return page.Lavish
	}
	return page.Extra + page.Worth(3*s.Weight)
}

// agentDiscount is what the agent's words lose in worth when there is room only for the user's and for facts.
func (t *Teller) agentDiscount() page.Worth {
	if t.Terse {
		return 0.5
	}
	return 0
}

// statementAdditions returns those of the statements that are not shown elsewhere.
func (t *Teller) statementAdditions(statements []*infer.Statement, bonus page.Worth) []page.Addition {
	var additions []page.Addition
	for _, s := range statements {
		if t.elsewhere[s] || s.Dropped || s.Weight == 0 {
			continue
		}
		value := worthOf(s)
		if value > page.Lavish {
			value += bonus - t.agentDiscount()
		}
		additions = append(additions, page.Addition{Worth: value, What: s})
	}
	return additions
}

// chosenStatements quotes the chosen statements, and those that they need. It returns "" for none.
func (t *Teller) chosenStatements(statements []*infer.Statement, chosen page.Selection) string {
	needed := map[*infer.Statement]bool{}
	for _, s := range statements {
		if chosen[s] == 0 {
			continue
		}
		needed[s] = true
		for n := s.Needs; n != nil && !t.elsewhere[n] && !n.Dropped; n = n.Needs {
			needed[n] = true
		}
	}
	var b strings.Builder
	var last *infer.Statement
	skipped := false
	for _, s := range statements {
		if !needed[s] {
			skipped = true
			continue
		}
		if last != nil {
			b.WriteString(separator(last, skipped))
		}
		b.WriteString(s.Text)
		last = s
		skipped = false
	}
	if last == nil {
		return ""
	}
	return quoteAgent(b.String())
}

// separator returns what goes between two statements on one line. Items of a list often have no full stop.
func separator(before *infer.Statement, skipped bool) string {
	switch {
	case skipped:
		return " … "
	case quote.Sentence(before.Text) == before.Text:
		return " "
	case strings.HasSuffix(before.Text, ":"), strings.HasSuffix(before.Text, ","):
		return " "
	}
	return "; "
}

// quoteStatements quotes all of some statements.
func quoteStatements(statements ...*infer.Statement) string {
	texts := make([]string, len(statements))
	for i, s := range statements {
		texts[i] = s.Text
	}
	if n := statements[0].Needs; n != nil && !n.Dropped && n.Lesson == nil {
		texts[0] = n.Text + " " + texts[0]
	}
	return quoteAgent(strings.Join(texts, " "))
}

// quoteAgent quotes statements that have been joined, and marks the cut after words
// that introduce what is not shown.
func quoteAgent(s string) string {
	if words, cut := strings.CutSuffix(s, ":"); cut {
		s = words + " …"
	}
	return quote.Text(withoutNeedlessCode(s))
}

// withoutNeedlessCode drops the backticks around what is plainly a name without them.
// Agents put them around every name, and they take a twentieth of the tokens.
func withoutNeedlessCode(s string) string {
	parts := strings.Split(s, "`")
	if len(parts)%2 == 0 {
		return s
	}
	for i := 1; i < len(parts); i += 2 {
		if !isPlainlyAName(parts[i]) {
			parts[i] = "`" + parts[i] + "`"
		}
	}
	return strings.Join(parts, "")
}

func isPlainlyAName(s string) bool {
	if len(s) < 4 || strings.Contains(s, " ") {
		return false
	}
	inner := s[1 : len(s)-1]
	return strings.HasPrefix(s, "--") || strings.ContainsAny(inner, "._/(") || strings.ToLower(inner) != inner
}
