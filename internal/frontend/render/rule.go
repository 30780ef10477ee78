package render

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/ops/standing"
)

// Rule returns a standing rule that waits for a verdict.
func Rule(r standing.Rule) string {
	var b strings.Builder
	b.WriteString(Entry(r.Entry()))
	if len(r.Sessions) > 1 {
		field(&b, "said in", fmt.Sprintf("%d sessions", len(r.Sessions)))
	}
	if r.Earlier != nil {
		field(&b, "earlier", r.Earlier.Text)
	}
	if r.Later != nil {
		field(&b, "later", r.Later.Text)
	}
	return b.String()
}
