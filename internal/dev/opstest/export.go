package opstest

import (
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

func (p *Project) Export(opts transfer.ExportOptions) []byte {
	p.Helper()
	x, err := transfer.ExportTask(p.Context(), p.Person(), opts)
	p.Must(err)
	return x.Data
}

func (p *Project) Show(id string) query.Detail {
	p.Helper()
	d, err := query.Show(p.Context(), p.Person(), id)
	p.Must(err)
	return d
}

func (p *Project) Close(id string) {
	p.Helper()
	_, err := entries.Close(p.Context(), p.Person(), id, "it is over")
	p.Must(err)
}

// Prove runs git, which every test has, for a claim.
func (p *Project) Prove(claim string) view.Entry {
	p.Helper()
	ran, err := evidence.Run(p.Context(), p.Agent("codex", ""), evidence.Command{Argv: []string{"git", "version"}}, evidence.RunOptions{Claim: claim})
	p.Must(err)
	return ran.Claims[0]
}
