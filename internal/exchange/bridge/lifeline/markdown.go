package lifeline

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
)

const (
	bodyMark = "**Body**:"
	endMark  = "<!-- lifeline:end -->"
	// maxMarks is how many end marks a body may quote.
	maxMarks = 16
)

var (
	heading = pattern.Lazy(`(?m)^###[ \t]+#\d+ +[—–-] +(\S.*?) +[—–-] +(\w+)[ \t]*$`)
	bullet  = pattern.Lazy(`(?m)^[-*+] +\*\*(\w+)\*\*: ?`)
)

func readMarkdown(f *bridge.Source, state *bridge.State) ([]entry, error) {
	rest, err := f.Prose()
	if err != nil {
		return nil, err
	}
	hasEndMarks := strings.Contains(rest, endMark) // older releases wrote none
	var entries []entry
	for {
		at := heading().FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		e := entry{Time: rest[at[2]:at[3]], Kind: rest[at[4]:at[5]]}
		rest = rest[at[1]:]
		section := untilHeading(rest)
		fields, body, _ := strings.Cut(section, bodyMark)
		e.readFields(fields)
		if hasEndMarks {
			// The body may quote a heading, and so reach past the section.
			after, ok := e.readBody(rest[len(section)-len(body):])
			if !ok {
				return nil, wrongID(f, len(entries)+1)
			}
			rest = after
		} else {
			e.Body = strings.TrimSuffix(strings.TrimSpace(body), "---")
			state.OmitIf(!e.matchesID(), "ids of an older form, which cannot be checked")
			rest = rest[len(section):]
		}
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		return nil, f.Invalidf("it has no heading of an entry, like ### #0001 — TIME — KIND")
	}
	return entries, nil
}

// untilHeading returns a text up to the first heading of an entry.
func untilHeading(text string) string {
	if at := heading().FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

func (e *entry) readFields(text string) {
	var parents string
	into := map[string]*string{
		"author": &e.Author, "agent": &e.Agent, "provider": &e.Provider, "model": &e.Model,
		"kind": &e.Kind, "summary": &e.Summary, "id": &e.ID, "parents": &parents,
	}
	bullets := bullet().FindAllStringSubmatchIndex(text, -1)
	for i, at := range bullets {
		end := len(text)
		if i+1 < len(bullets) {
			end = bullets[i+1][0]
		}
		if value := into[strings.ToLower(text[at[2]:at[3]])]; value != nil {
			*value = strings.TrimRight(text[at[1]:end], "\n")
		}
	}
	e.ID = strings.TrimSpace(e.ID)
	e.Parents = strings.FieldsFunc(parents, func(r rune) bool { return strings.ContainsRune(", —–-", r) })
}

// readBody takes the body that a text starts with, and returns what follows it. Nothing in a body
// is escaped, so only the entry's id tells which end mark is its own, and whether its lines ended
// in CRLF. ok is false if no body matches the id.
func (e *entry) readBody(text string) (rest string, ok bool) {
	end := 0
	for range maxMarks {
		n := strings.Index(text[end:], endMark)
		if n < 0 {
			break
		}
		end += n
		for _, body := range []string{text[:end], strings.ReplaceAll(text[:end], "\n", "\r\n")} {
			e.Body = body
			if e.matchesID() {
				return text[end:], true
			}
		}
		end += len(endMark)
	}
	return "", false
}
