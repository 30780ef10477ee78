package reserve

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/sys/tty"
)

// An offer is what the key does. With no line there is none, and with no agent it pastes what was left unsent.
type offer struct {
	line string
	to   string
}

// press comes first in a line, since a narrow terminal cuts off the end.
const press = "baton: press " + tty.KeyName + " to "

// bestOffer returns the offer that is due. One that is not about a limit lapses when the user sends a prompt.
func (s *stint) bestOffer(typed []tty.Message, now time.Time) offer {
	if to := s.successor(now); to != "" {
		return offer{press + s.goTo(to, now) + ". " + s.atLimit(now), to}
	}
	isReady := s.watch.session.ID != "" // and past the questions that it may ask at its start
	if s.Unsent != "" && isReady && !promptedAfter(typed, s.watch.began) {
		return offer{line: press + "paste what you had not sent: " + s.oneLine(s.Unsent)}
	}
	// An agent is never offered up in the middle of its work.
	if s.home == s.handoff.To || !s.limits[s.home].HasReset(now) || !s.watch.isIdle() {
		return offer{}
	}
	if s.offeredBack.IsZero() {
		s.offeredBack = now
	}
	if promptedAfter(typed, s.offeredBack) {
		return offer{}
	}
	return offer{press + "go back to " + agent.Title(s.home) + ". Its usage limit has reset.", s.home}
}

func promptedAfter(typed []tty.Message, t time.Time) bool {
	return slices.ContainsFunc(typed, func(m tty.Message) bool {
		return m.Entered.After(t) && len(strings.TrimSpace(m.Text)) > 1 && !isCommand(m.Text)
	})
}

// oneLine makes any text fit for an offer.
func (s *stint) oneLine(words string) string {
	return text.Line(s.user.Secrets.Known().Mask(secret.Redact(text.Plain(words))))
}

// goTo words the change to an agent.
func (s *stint) goTo(to string, now time.Time) string {
	words := "go on with " + agent.Title(to)
	if s.sessions[to] != "" {
		words = "go back to " + agent.Title(to)
	}
	limit := s.limits[to]
	switch {
	case !limit.Holds(now):
		return words
	case limit.Resets.IsZero():
		return words + " (its limit may still hold)"
	}
	return words + " (limited" + until(limit, now) + ")"
}

func (s *stint) atLimit(now time.Time) string {
	return agent.Title(s.handoff.To) + " is at its usage limit" + until(s.watch.limit(), now) + "."
}

func until(limit relay.Limit, now time.Time) string {
	switch {
	case limit.Resets.IsZero():
		return ""
	case limit.Resets.Sub(now) < 20*time.Hour:
		return " until " + limit.Resets.Local().Format("15:04")
	}
	return " until " + limit.Resets.Local().Format("Jan 2 15:04")
}
