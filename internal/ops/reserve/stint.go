package reserve

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/sys/tty"
)

// A stint is one run of one agent.
type stint struct {
	*team
	handoff *handoff.Handoff // by which it began
	watch   *watch

	offer        offer     // the one that is shown
	offeredBack  time.Time // when going back was first offered
	failure      string    // why the last offer could not be carried out
	failureUntil time.Time // how long that is shown
	pasted       bool      // the agent was given what another had left unsent
	notes        []string  // remarks that wait for the terminal to be free
}

// attend runs the agent, and makes offers while it does. It returns the handoff to the next, or nil if this one
// has ended by itself.
func (s *stint) attend(ctx context.Context, args []string) (*handoff.Handoff, error) {
	cmd, remove, err := s.handoff.Command(ctx, args, true)
	if err != nil {
		return nil, err
	}
	defer remove()
	program, err := tty.Start(cmd)
	if err != nil {
		return nil, s.handoff.CannotStart(err)
	}
	defer s.sayNotes()
	tick := time.NewTicker(pauseAfter(0))
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			began := time.Now()
			s.renewOffer(program)
			tick.Reset(pauseAfter(time.Since(began)))
		case <-program.Taken:
			next := s.takeOffer(ctx, program)
			if next != nil {
				return next, nil
			}
		case <-ctx.Done():
			program.Stop()
			s.Status = program.Status
			return nil, nil
		case <-program.Ended:
			s.Status = program.Status
			s.watch.look(program.Typed(), program.Printed())
			if s.pasted { // a question of the agent's may have swallowed it
				s.Unsent = unsent(program.Typed(), s.watch.session.Steps)
			}
			return nil, nil
		}
	}
}

// pauseAfter returns how long to wait after a look that took some time, so that looking costs little however
// many transcripts there are.
func pauseAfter(look time.Duration) time.Duration {
	return min(max(30*look, time.Second/2), 3*time.Second)
}

func (s *stint) renewOffer(program *tty.Program) {
	typed := program.Typed()
	s.watch.look(typed, program.Printed())
	s.offer = s.bestOffer(typed, time.Now())
	if time.Now().Before(s.failureUntil) {
		program.Offer(s.failure)
		return
	}
	program.Offer(s.offer.line)
}

// takeOffer carries the offer out, unless it has just lapsed. It returns the handoff, if that ends the agent.
func (s *stint) takeOffer(ctx context.Context, program *tty.Program) *handoff.Handoff {
	taken := s.offer
	s.renewOffer(program)
	if s.offer.line == "" || s.offer.to != taken.to {
		return nil
	}
	if taken.to == "" {
		program.Paste(s.Unsent)
		s.Unsent, s.pasted = "", true
		return nil
	}
	program.Offer("baton: writing the brief for " + agent.Title(taken.to) + "...")
	next, err := s.passTo(ctx, taken.to)
	if err != nil {
		s.notes = append(s.notes, err.Error())
		s.failure = "baton: nothing was handed over: " + s.oneLine(err.Error())
		s.failureUntil = time.Now().Add(15 * time.Second)
		return nil
	}
	program.Stop()
	s.Unsent = strings.TrimSpace(s.Unsent + "\n" + unsent(program.Typed(), s.watch.session.Steps))
	return next
}

// attendAfterwards is [stint.attend] for an agent that has the terminal to itself. If that ends at a
// limit, it asks whether to go on with the next.
func (s *stint) attendAfterwards(ctx context.Context, args []string) (_ *handoff.Handoff, err error) {
	s.Status, err = s.handoff.Run(ctx, os.Stdin, os.Stdout, os.Stderr, args...)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	s.watch.lookAfterwards()
	to := s.successor(time.Now())
	if to == "" {
		return nil, nil
	}
	yes, err := s.Confirm(s.atLimit(time.Now()) + " Do you want to " + s.goTo(to, time.Now()) + "? [y]es [n]o ")
	if err != nil || !yes {
		return nil, err
	}
	defer s.sayNotes()
	return s.passTo(ctx, to)
}

// successor returns who should take over, if the agent is at a limit and there is another.
func (s *stint) successor(now time.Time) string {
	limit, others := s.watch.limit(), s.others(s.handoff.To)
	if limit.Met.IsZero() || limit.HasReset(now) || len(others) == 0 {
		return ""
	}
	return relay.Freest(others, s.limits, now)
}

// passTo hands the session over to an agent, which resumes the one that it was left in if it can.
func (s *stint) passTo(ctx context.Context, to string) (*handoff.Handoff, error) {
	opts := s.handoff.Ledger().Opts
	opts.Progress = nil
	opts.Notify = func(note string) { s.notes = append(s.notes, note) }
	l, err := ops.Open(ctx, opts) // anew, since the branch and the secrets may have changed
	if err != nil {
		return nil, err
	}
	pass := handoff.PassOptions{To: to, Session: s.watch.session.ID}
	if client, _ := agent.Named(to); client.Resumable() && s.sessions[to] != "" {
		pass.Resume, pass.ResumeID = true, s.sessions[to]
	}
	return handoff.Pass(ctx, l, pass)
}

func (s *stint) sayNotes() {
	for _, note := range s.notes {
		s.user.Notify("%s", note)
	}
}

// sayHowToGoOn is for when the last agent has ended, at a limit or before it began any work.
func (s *stint) sayHowToGoOn() {
	to, from := s.successor(time.Now()), s.handoff.From
	switch {
	case to != "":
		s.user.Notify("%s To go on with %s, run: baton pass %s", s.atLimit(time.Now()), agent.Title(to), to)
	case from != nil && s.Status != 0 && s.watch.session.ID == "":
		s.user.Notify("%s began no session; baton pass AGENT --session %s hands the same work to another agent",
			agent.Title(s.handoff.To), from.ID)
	}
}
