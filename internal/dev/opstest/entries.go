package opstest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Draft returns the draft of an entry with only a kind and a text.
func Draft(kind, text string) entries.Draft {
	return entries.Draft{Content: view.Content{Kind: kind, Text: text}}
}

// Replacing returns d, made to supersede old.
func Replacing(d entries.Draft, old view.Entry) entries.Draft {
	d.Supersedes = []string{old.Ref}
	return d
}

// Add adds an entry as l's caller.
func (p *Project) Add(l *txn.Ledger, d entries.Draft) view.Entry {
	p.Helper()
	e, _, err := entries.Add(p.Context(), l, d)
	p.Must(err)
	return e
}

// Propose adds a decision as an agent, and returns its id.
func (p *Project) Propose(text string) string {
	return p.Add(p.Agent("codex", "s1"), Draft("decision", text)).ID
}

// Approve approves an entry as a person.
func (p *Project) Approve(id string) {
	p.Helper()
	_, err := entries.Approve(p.Context(), p.Person(), id)
	p.Must(err)
}

// Close closes an entry as a person.
func (p *Project) Close(id string) {
	p.Helper()
	_, err := entries.Close(p.Context(), p.Person(), id, "it is over")
	p.Must(err)
}

// Show returns an entry as a person sees it.
func (p *Project) Show(id string) query.Detail {
	p.Helper()
	d, err := query.Show(p.Context(), p.Person(), id)
	p.Must(err)
	return d
}

// Prove adds a claim with a receipt, as an agent. The command is git, which every test has.
func (p *Project) Prove(claim string) view.Entry {
	p.Helper()
	command := evidence.Command{Argv: []string{"git", "version"}}
	ran, err := evidence.Run(p.Context(), p.Agent("codex", ""), command, evidence.RunOptions{Claim: claim})
	p.Must(err)
	return ran.Claims[0]
}

// Crowd imports n entries, of which the first 500 are open todos.
func (p *Project) Crowd(n int) {
	const line = `{"kind":%q,"text":"Routine %s number %d about the catalogue","why":"it came up in review %d"}`
	kinds := []string{"decision", "note", "finding", "dead-end"}
	var lines strings.Builder
	for i := range n {
		kind := kinds[i%len(kinds)]
		if i < 500 {
			kind = "todo"
		}
		fmt.Fprintf(&lines, line+"\n", kind, kind, i, i)
	}
	_, err := transfer.Import(p.Context(), p.Person(), strings.NewReader(lines.String()), transfer.ImportOptions{})
	p.Must(err)
}

// SSHKey makes a key, has the clone sign with it, and returns its public half.
func (p *Project) SSHKey() entries.Key {
	path := filepath.Join(p.Home, "id")
	p.Must(os.MkdirAll(p.Home, 0o700))
	p.Must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path).Run())
	key, err := entries.SignWith(p.Context(), p.Person(), path)
	p.Must(err)
	return key
}
