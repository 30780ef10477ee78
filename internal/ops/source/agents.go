package source

import (
	"github.com/baton/baton/internal/client/agent"
)

// ReadableAgents returns those whose sessions can be handed over.
func ReadableAgents() []string { return agent.List(readable) }

// StartableAgents returns those that can take over.
func StartableAgents() []string { return agent.List(Startable) }

func readable(c agent.Client) bool { return c.Format != nil }

// Startable reports whether baton can start a client with a brief.
func Startable(c agent.Client) bool { return c.PromptFlag != "" }
