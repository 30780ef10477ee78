package source

import "github.com/baton/baton/internal/client/agent"

// ReadableAgents returns those whose sessions can be handed over.
func ReadableAgents() []string { return agent.List(agent.Client.Readable) }

// ReadableTitles returns the titles of [ReadableAgents].
func ReadableTitles() (titles []string) {
	for _, name := range ReadableAgents() {
		titles = append(titles, agent.Title(name))
	}
	return titles
}

// StartableAgents returns those that can take over.
func StartableAgents() []string { return agent.List(agent.Client.Startable) }

// UnresumableAgents returns those of [StartableAgents] that can only start a new session.
func UnresumableAgents() []string {
	return agent.List(func(c agent.Client) bool { return c.Startable() && !c.Resumable() })
}

// HeadlessAgents returns those that can take a leg of a relay.
func HeadlessAgents() []string { return agent.List(agent.Client.RunsHeadless) }

// AskableAgents returns those that can be asked a question with no tools.
func AskableAgents() []string { return agent.List(agent.Client.Askable) }

// AgentTitle returns the name by which people know an agent.
func AgentTitle(name string) string { return agent.Title(name) }
