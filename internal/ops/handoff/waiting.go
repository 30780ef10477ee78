package handoff

import (
	"fmt"
	"os"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/arrival"
)

// promptFor is [Handoff.Prompt] for an interactive session. For a client that takes no prompt it leaves the
// brief for the hook of the first message, and tells the person what to send.
func (h *Handoff) promptFor(client agent.Client) (prompt string, remove func(), err error) {
	if !client.WaitsForPrompt || h.Text == "" {
		return h.Prompt()
	}
	path, err := arrival.LeaveBrief(h.ledger, h.Ref, h.Text)
	if err != nil {
		return "", nil, err
	}
	advice := `The brief goes with your first message, such as "go on".`
	if !h.hasHooks(client) {
		line := trail.Heading("your brief is in "+path+"; read all of it and go on", h.Ref)
		advice = fmt.Sprintf("Send it this line, or run baton init --user %s once:\n%s", client.Name, line)
	}
	h.ledger.Notify("%s takes no first prompt. %s", client.Title, advice)
	return "", func() { _ = os.Remove(path) }, nil
}

func (h *Handoff) hasHooks(client agent.Client) bool {
	setups := install.Clients{{Name: client.Name, Title: client.Title, Setup: client.Setup}}
	return client.Connectable() && slices.ContainsFunc(install.Check(setups, h.ledger.Env.Get, h.ledger.Tree.Root),
		func(w install.Wiring) bool { return w.Wired && len(w.Problems) == 0 })
}
