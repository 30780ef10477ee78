package opstest

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/baton/baton/internal/ops/entries"
)

// SSHKey makes a key, has the clone sign with it, and returns its public half.
func (p *Project) SSHKey() entries.Key {
	path := filepath.Join(p.Home, "id")
	p.Must(os.MkdirAll(p.Home, 0o700))
	p.Must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path).Run())
	key, err := entries.SignWith(p.Context(), p.Person(), path)
	p.Must(err)
	return key
}

func (p *Project) Propose(text string) string {
	return p.Add(p.Agent("codex", "s1"), Draft("decision", text)).ID
}

func (p *Project) Approve(id string) {
	p.Helper()
	_, err := entries.Approve(p.Context(), p.Person(), id)
	p.Must(err)
}

func (tm Team) ExpectStatus(want map[string]string) {
	tm.Hub.Helper()
	all := append([]*Project{tm.Clone()}, tm.Clones...)
	for _, p := range append(all, all...) {
		p.Sync()
	}
	for i, p := range all {
		for id, status := range want {
			if d := p.Show(id); d.Status != status {
				p.Errorf("in clone %d, %q is %s, want %s", i, d.Text, d.Status, status)
			}
		}
		p.Sound()
	}
}
