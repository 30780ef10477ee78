package lifeline

import (
	"regexp"
	"strings"
	"sync"

	"github.com/baton/baton/internal/exchange/bridge"
)

const (
	bodyMark = "**Body**:"
	endMark  = "<!-- lifeline:end -->"
	// mostMarks is how many end marks a body may quote.
	mostMarks = 16
)

var (
	heading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^###[ \t]+#\d+ +[—–-] +(\S.*?) +[—–-] +(\w+)[ \t]*$`)
	})
	bullet = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[-*+] +\*\*(\w+)\*\*: ?`) })
)

func readMarkdown(f *bridge.Source, state *bridge.State) (entries []entry, err error) {
	rest, err := f.Text()
	legacy := !strings.Contains(rest, endMark)
	for at := heading().FindStringSubmatchIndex(rest); at != nil && err == nil; at = heading().FindStringSubmatchIndex(rest) {
		e := entry{Time: rest[at[2]:at[3]], Kind: rest[at[4]:at[5]]}
		rest = rest[at[1]:]
		end := len(rest)
		if next := heading().FindStringIndex(rest); next != nil {
			end = next[0]
		}
		fields, _, hasBody := strings.Cut(rest[:end], bodyMark)
		if e.readFields(fields); hasBody {
			rest, end = rest[len(fields)+len(bodyMark):], end-len(fields)-len(bodyMark)
		} else {
			rest, end = rest[end:], 0
		}
		var sound bool
		if legacy {
			if e.Body, rest = strings.TrimSuffix(strings.TrimSpace(rest[:end]), "---"), rest[end:]; !e.sound() {
				state.Leave(1, "ids of an older form, which cannot be checked")
			}
		} else if rest, sound = e.readBody(rest); !sound {
			return nil, unsound(f, len(entries)+1)
		}
		entries = append(entries, e)
	}
	if err == nil && len(entries) == 0 {
		err = f.Invalidf("it has no heading of an entry, like ### #0001 — TIME — KIND")
	}
	return entries, err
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

// readBody returns what follows the body. Nothing in one is escaped, so its id tells which
// end mark is its own, and whether its lines ended in CRLF.
func (e *entry) readBody(text string) (rest string, sound bool) {
	end := 0
	for range mostMarks {
		n := strings.Index(text[end:], endMark)
		if n < 0 {
			break
		}
		for _, e.Body = range []string{text[:end+n], strings.ReplaceAll(text[:end+n], "\n", "\r\n")} {
			if e.sound() {
				return text[end+n:], true
			}
		}
		end += n + len(endMark)
	}
	return "", false
}
