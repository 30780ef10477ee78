package opstest

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/ops/transfer"
)

// Crowd imports n entries, of which 500 are open todos.
func (p *Project) Crowd(n int) {
	var lines strings.Builder
	for i := range n {
		kind := []string{"decision", "note", "finding", "dead-end"}[i%4]
		if i < 500 {
			kind = "todo"
		}
		fmt.Fprintf(&lines, `{"kind":%q,"text":"Routine %s number %d about the catalogue","why":"it came up in review %d"}`+"\n", kind, kind, i, i)
	}
	_, err := transfer.Import(p.Context(), p.Person(), strings.NewReader(lines.String()), transfer.ImportOptions{})
	p.Must(err)
}
