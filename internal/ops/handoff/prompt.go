package handoff

import (
	"fmt"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/brieffile"
)

// promptWithFile saves the brief where the successor may read it unasked, and returns a prompt that names it.
func (h *Handoff) promptWithFile() (prompt string, remove func(), err error) {
	const failure = "cannot save the brief for the agent to read: %w"
	parent := h.dir
	client, _ := agent.Named(h.To)
	if client.BriefFolder != nil {
		parent, err = client.BriefFolder(h.ledger.Env.Get, h.dir)
		if err != nil {
			return "", nil, fmt.Errorf(failure, err)
		}
	}
	path, remove, err := brieffile.Write(h.ledger.Followed().StoreDir, parent, h.Ref, h.Text)
	if err != nil {
		return "", nil, fmt.Errorf(failure, err)
	}
	return trail.Heading("your brief is in "+path+"; read all of it before anything else", h.Ref), remove, nil
}
