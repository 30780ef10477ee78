package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/transfer"
)

func BenchmarkImportABundleOfNotes(b *testing.B) {
	const notes = 4000
	var file strings.Builder
	file.WriteString("handoff:\n  task: x\n  notes:\n")
	for i := range notes {
		fmt.Fprintf(&file, "  - n%d %s\n", i, strings.Repeat("word ", 60))
	}
	for b.Loop() {
		p := opstest.NewProject(b)
		opstest.Must(transfer.Import(b.Context(), p.Person(), strings.NewReader(file.String()), transfer.ImportOptions{}))
	}
}
