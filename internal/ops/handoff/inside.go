package handoff

import (
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/userdirs"
)

// This file is for a handoff that is asked for inside an agent.

// IsInsideAgent reports whether the caller is a command in an agent, and so has no terminal
// for the successor that it wants. One that args make headless needs none.
func IsInsideAgent(l *txn.Ledger, opts PassOptions, args []string) bool {
	caller, isAgent := agent.Named(l.Actor.Client)
	successor, _ := agent.Named(opts.To)
	if !isAgent || opts.To == "" || successor.AsksForHeadless(args) {
		return false
	}
	// A referred command names its session. So it runs even if its terminal has inherited the agent's variables.
	isBoxed := caller.BoxesCommands && opts.From+opts.Session+opts.Transcript == ""
	return !l.Opts.Terminal || isBoxed
}

// A Referral is what a command on a terminal needs, to make the handoff that was asked for inside an agent.
type Referral struct {
	// Session is the id of the session to hand over, or "" if the options name one. Transcript is
	// its file, if that would not be found without the caller's variables.
	Session, Transcript string
	// SharedEnv says that the caller's variables may be those of another launch of its agent.
	SharedEnv bool
}

// Refer checks the options, and finds the caller's session. It records nothing.
func Refer(ctx context.Context, l *txn.Ledger, opts PassOptions) (Referral, error) {
	p := &pass{PassOptions: opts, Handoff: Handoff{ledger: l}}
	if err := p.validate(); err != nil {
		return Referral{}, err
	}
	var r Referral
	if caller, _ := agent.Named(l.Actor.Client); caller.Daemon != nil {
		_, r.SharedEnv = caller.Daemon(l.Env.Get)
	}
	if !p.choice.IsOpen() {
		_, err := source.Choose(ctx, l, p.choice)
		return r, err
	}
	own := callersSession(l)
	if own.Path == "" {
		return r, ledger.NotFoundf("this %s session has nothing to hand over yet; "+
			"to hand over another, find it with baton sessions and add --session ID", agent.Title(l.Actor.Client))
	}
	r.Session = own.ID
	home := userdirs.Home(l.Env.Get)
	if len(agent.Locate(agent.Env{"HOME=" + home, "USERPROFILE=" + home}, own.Client, own.ID)) == 0 {
		r.Transcript = own.Path
	}
	return r, nil
}

// callersSession returns the session that the caller names, or else the one of its client that was last written here.
func callersSession(l *txn.Ledger) trail.Session {
	if l.Actor.Session != "" {
		return l.TranscriptOf(l.CallerSession())
	}
	wants := func(s trail.Session) bool { return s.Client == l.Actor.Client && l.Tree.Owns(s.Dir) }
	search := agent.Search{Env: l.Env, Roots: []string{l.Tree.Root}, Since: time.Now().Add(-txn.LookBack), Wants: wants}
	found := search.Recent()
	if len(found) == 0 {
		return trail.Session{}
	}
	return found[0]
}

// preferOwn returns choose, but for an agent that gives its commands a terminal: that means its own session.
func (p *pass) preferOwn(choose func([]source.Session) (int, error)) func([]source.Session) (int, error) {
	if choose == nil || p.PassOptions.To == "" || p.ledger.Actor.Client == "" {
		return choose
	}
	return func(list []source.Session) (int, error) {
		own := callersSession(p.ledger)
		i := slices.IndexFunc(list, func(s source.Session) bool { return s.ID == own.ID })
		if i < 0 {
			return choose(list)
		}
		return i, nil
	}
}
