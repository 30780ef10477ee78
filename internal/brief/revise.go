package brief

import (
	"strings"

	"github.com/baton/baton/internal/secret"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// Revise returns a brief that a person has edited, free of secrets and between
// its marker lines again, and the lines that they wrote. It has no text if they
// left none.
func Revise(original, edited, title, id string) (revised Brief, added string) {
	had := map[string]bool{}
	for line := range strings.Lines(original) {
		had[strings.TrimSpace(line)] = true
	}
	var body, written strings.Builder
	for line := range strings.Lines(secret.Redact(text.Plain(edited))) {
		trimmed := strings.TrimSpace(line)
		if strings.HasSuffix(trimmed, "baton:"+id+")") {
			continue
		}
		body.WriteString(line)
		if !had[trimmed] {
			written.WriteString(line)
		}
	}
	if strings.TrimSpace(body.String()) == "" {
		return Brief{}, ""
	}
	out := heading(title, id) + "\n" + strings.TrimSpace(body.String()) + "\n" + trail.Footer(id) + "\n"
	return Brief{Text: out, Tokens: Tokens(out)}, written.String()
}
