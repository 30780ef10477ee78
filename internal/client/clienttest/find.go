package clienttest

import (
	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
)

// Find is [agent.Search.Find] for the sessions that began in a folder below root that owns accepts.
func Find(env agent.Env, root string, owns func(dir string) bool) []agent.Preview {
	wants := func(s trail.Session) bool { return owns(s.Dir) }
	found, _ := agent.Search{Env: env, Roots: []string{root}, Wants: wants}.Find()
	return found
}
