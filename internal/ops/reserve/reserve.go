// Package reserve runs an agent for a person, with others in reserve. At a usage limit it offers to go on with
// the next, and later to go back. It ends an agent only when the user takes an offer, and the brief is written.
package reserve

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/tty"
)

// Options say how the agents are run. They get the standard streams.
type Options struct {
	// Args are for the first agent, and only for its first start.
	Args []string
	// Confirm asks a question on the terminal. It is for an agent that has ended at a limit, where
	// no offer can be shown while one runs. It is nil if nobody can be asked.
	Confirm func(question string) (bool, error)
	// Announce is told of each further handoff, between the two agents.
	Announce func(*handoff.Handoff)
}

// An Ending is how the last agent ended.
type Ending struct {
	Status int
	// Unsent is what the user had typed in an agent that they left, and has gone to no other.
	Unsent string
}

// A team is the agents of one call, and what is known of them.
type team struct {
	Options
	Ending
	user     *txn.Ledger // for remarks to them
	agents   []string    // in order of preference
	limits   map[string]relay.Limit
	sessions map[string]string // the id of the one that each agent was left in
	home     string            // the agent to go back to once its limit has reset, if any
}

// Start runs the first of the agents that are named, with the others in reserve. After a single name, all other
// installed agents are. With none, the first is the one that was last used here, unless it is at a limit.
func Start(ctx context.Context, l *txn.Ledger, names []string, opts Options) (Ending, error) {
	t := newTeam(l, opts)
	first, err := t.choose(names)
	if err != nil {
		return Ending{}, err
	}
	client, _ := agent.Named(first)
	h, err := handoff.Blank(l, client)
	if err != nil {
		return Ending{}, err
	}
	t.introduce(first)
	return t.run(ctx, h)
}

// Run runs the successor of a handoff, with all other installed agents in reserve.
func Run(ctx context.Context, h *handoff.Handoff, opts Options) (Ending, error) {
	client, _ := agent.Named(h.To)
	if opts.Confirm == nil || client.AsksForHeadless(opts.Args) {
		status, err := h.Run(ctx, os.Stdin, os.Stdout, os.Stderr, opts.Args...)
		return Ending{Status: status}, err
	}
	t := newTeam(h.Ledger(), opts)
	t.home = h.To
	if from := h.From; from != nil && from.Agent != h.To && slices.Contains(t.agents, from.Agent) {
		t.sessions[from.Agent] = from.ID
		if from.Stopped == string(trail.Limit) {
			t.home = from.Agent
		}
	}
	return t.run(ctx, h)
}

func newTeam(l *txn.Ledger, opts Options) *team {
	t := &team{Options: opts, user: l, sessions: map[string]string{}}
	t.agents, t.limits = source.Installed(l)
	return t
}

// choose settles the agents, and returns the first.
func (t *team) choose(names []string) (string, error) {
	startable := agent.Names(agent.Client.Startable)
	var named []string
	for _, name := range names {
		client, _ := agent.Named(name)
		switch {
		case !client.Startable():
			return "", ledger.Invalidf("baton cannot start %q, only: %s; flags for the agent go after --",
				name, startable)
		case !slices.Contains(t.agents, client.Name):
			return "", ledger.NotFoundf("cannot start %s: %s is not on the PATH; install it, or leave it out",
				client.Title, client.Name)
		case slices.Contains(named, client.Name):
			return "", ledger.Invalidf("%s is named twice; name each agent once", client.Name)
		}
		named = append(named, client.Name)
	}
	switch {
	case len(named) > 1:
		t.agents = named
	case len(named) == 1:
		t.agents = slices.Concat(named, t.others(named[0]))
	case len(t.agents) == 0:
		return "", ledger.NotFoundf("no agent is on the PATH; install one of: %s", startable)
	}
	t.home = t.agents[0]
	if len(named) > 0 {
		return t.home, nil
	}
	first := relay.Freest(t.agents, t.limits, time.Now())
	if first != t.home {
		t.user.Notify("%s is at its usage limit; to go on with its session, quit and run: baton pass %s",
			agent.Title(t.home), first)
	}
	return first, nil
}

// others returns the agents but one.
func (t *team) others(name string) []string {
	return slices.DeleteFunc(slices.Clone(t.agents), func(other string) bool { return other == name })
}

func (t *team) introduce(first string) {
	var titles []string
	for _, name := range t.others(first) {
		titles = append(titles, agent.Title(name))
	}
	if len(titles) == 0 {
		t.user.Notify("starting %s; no other agent is installed, so none is in reserve", agent.Title(first))
		return
	}
	t.user.Notify("starting %s; in reserve: %s", agent.Title(first), strings.Join(titles, ", "))
}

// run runs one agent after another, until the user ends one.
func (t *team) run(ctx context.Context, h *handoff.Handoff) (Ending, error) {
	args := t.Args
	for {
		s := &stint{team: t, handoff: h, watch: newWatch(h, args)}
		attend := s.attendAfterwards
		if tty.Available() && len(t.others(h.To)) > 0 {
			attend = s.attend
		}
		next, err := attend(ctx, args)
		if err != nil || next == nil {
			s.sayHowToGoOn()
			return t.Ending, err
		}
		t.sessions[h.To] = s.watch.session.ID
		t.limits[h.To] = s.watch.limit()
		delete(t.limits, next.To)
		t.Announce(next)
		h, args = next, nil
	}
}
