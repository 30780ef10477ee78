package brief

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Revision is a brief that a person has edited.
type Revision struct {
	Brief // free of secrets, and between its marker lines again; no text if they left none

	Added     string // the lines that they wrote
	Rewritten string // the lines of the brief that they changed, as they now read
	Deleted   string // their own quoted words that they took out
}

// Revise compares an edited brief with its original.
func Revise(original, edited, title, id string) Revision {
	unmarked := func(s string) []string {
		return slices.DeleteFunc(strings.Split(s, "\n"), func(line string) bool {
			return strings.HasSuffix(strings.TrimSpace(line), "baton:"+id+")")
		})
	}
	before, after := unmarked(original), unmarked(secret.Redact(text.Plain(edited)))
	body := strings.TrimSpace(strings.Join(after, "\n"))
	if body == "" {
		return Revision{}
	}
	out := heading(title, id) + "\n" + body + "\n" + trail.Footer(id) + "\n"
	r := Revision{Brief: Brief{Text: out, Tokens: page.Tokens(out)}}

	gone := notIn(before, after)
	for _, line := range notIn(after, before) {
		if i := slices.IndexFunc(gone, func(old string) bool { return alike(old, line) }); i >= 0 {
			r.Rewritten += line + "\n"
			gone = slices.Delete(gone, i, i+1)
		} else {
			r.Added += line + "\n"
		}
	}
	r.Deleted = infer.QuotedIn(strings.Join(gone, "\n"))
	return r
}

func notIn(lines, others []string) []string {
	have := map[string]bool{"": true}
	for _, line := range others {
		have[strings.TrimSpace(line)] = true
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return have[strings.TrimSpace(line)] })
}

// alike reports whether most of the words of old are still in line.
func alike(old, line string) bool {
	was, is := strings.Fields(old), strings.Fields(line)
	kept := slices.DeleteFunc(slices.Clone(was), func(word string) bool { return !slices.Contains(is, word) })
	return len(was) > 2 && 3*len(kept) >= 2*len(was)
}
