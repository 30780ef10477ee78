package opstest

import (
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

// Brief returns the text of the brief that l's caller would get.
func (p *Project) Brief(l *txn.Ledger) string {
	p.Helper()
	b, err := briefing.Current(p.Context(), l, briefing.Options{})
	p.Must(err)
	return b.Text
}

// Pass makes a handoff as a person.
func (p *Project) Pass(opts handoff.PassOptions) *handoff.Handoff {
	p.Helper()
	h, err := handoff.Pass(p.Context(), p.Person(), opts)
	p.Must(err)
	return h
}

// Export returns the file that a person's export writes.
func (p *Project) Export(opts transfer.ExportOptions) []byte {
	p.Helper()
	x, err := transfer.ExportTask(p.Context(), p.Person(), opts)
	p.Must(err)
	return x.Data
}
