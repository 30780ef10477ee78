package relay_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/relay"
)

var noon = time.Date(2026, 12, 30, 12, 0, 0, 0, time.UTC)

func TestResets(t *testing.T) {
	for message, want := range map[string]string{
		"You've hit your limit · resets 9pm (Europe/Madrid)":     "12-30 20:01:00",
		"Try again at 6:04 AM.":                                  "12-31 06:05:00",
		"try again at 12:30 AM":                                  "12-31 00:31:00",
		"or try again at Jan 2nd, 2027 3:22 PM.":                 "01-02 15:23:00",
		"Weekly limit · resets Jan 3, 10am (UTC)":                "01-03 10:01:00",
		"Try again in 1 day 2 hours 5 minutes.":                  "12-31 14:05:00",
		"Your quota will reset after 1h2m3s.":                    "12-30 13:02:03",
		"Retry 2 of 3 failed.\nPlease retry in 34.5s":            "12-30 12:00:34",
		fmt.Sprint("limit reached|", noon.Add(time.Hour).Unix()): "12-30 13:00:00",
		"[retrying in 2h 59m attempt #1]":                        "12-30 14:59:00",
		"Try again later.":                                       "", "resets 11:55am": "", "resets 9pm (Nowhere/Land)": "", "try again in 400 days": "", "429 at 10:15": "",
	} {
		got := ""
		if at := relay.Resets(message, noon); !at.IsZero() {
			got = at.UTC().Format("01-02 15:04:05")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestWhoGoesNext(t *testing.T) {
	var s relay.State
	s.Begin()
	s.Judge(0, 3, "start")
	now, agents := noon, []string{"a", "b"}
	for i, step := range []struct {
		agent string
		wait  time.Duration
		// How its leg then goes, and what follows.
		ending  relay.Ending
		resets  time.Duration
		passing int
		files   string
		idle    int
	}{
		{"a", 0, relay.Ended, 0, 1, "start", 0},
		{"a", 0, relay.Full, 0, 1, "edited", 0},
		{"a", 0, relay.Ended, 0, 0, "start", 1}, // it only undid its work
		{"b", 0, relay.Killed, 0, 1, "edited", 1},
		{"b", 0, relay.Limited, time.Hour, 1, "edited", 1},
		{"a", 0, relay.Limited, 0, 1, "edited", 1},
		{"a", time.Minute, relay.Limited, 0, 1, "edited", 1},
		{"a", 2 * time.Minute, relay.Limited, 5 * time.Hour, 1, "edited", 1},
		{"b", 57 * time.Minute, relay.Failed, 0, 1, "edited", 2},
	} {
		agent, at := s.Next(agents, now)
		if agent != step.agent || at.Sub(now) != step.wait {
			t.Fatalf("leg %d goes to %s in %v, want %s in %v", i+1, agent, at.Sub(now), step.agent, step.wait)
		}
		now = at
		s.Legs = append(s.Legs, relay.Leg{Agent: agent, Ended: now, Ending: step.ending, Resets: now.Add(step.resets)})
		if s.Judge(step.passing, 3, step.files); s.Idle() != step.idle {
			t.Fatalf("after leg %d, %d are idle, want %d", i+1, s.Idle(), step.idle)
		}
	}
	if s.Running = false; s.Begin() || s.Idle() != 0 || len(s.Current()) != 0 {
		t.Errorf("a new relay inherits %+v", s.Current())
	}
}

func TestAnOfferToGoOnIsNoQuestion(t *testing.T) {
	for question, blocks := range map[string]bool{
		"Want me to continue with the second?": false, "Shall I move on?": false,
		"Should I continue with Redis or drop it?": true, "Shall I drop the table?": true, "Which host is it? Shall I go on?": true,
	} {
		if got := relay.Blocking(question) != ""; got != blocks {
			t.Errorf("%q blocks: %v", question, got)
		}
	}
}

func TestWhoIsFreest(t *testing.T) {
	limits := map[string]relay.Limit{
		"reset":    {Met: noon.Add(-time.Hour), Resets: noon},
		"soon":     {Met: noon, Resets: noon.Add(time.Hour)},
		"days":     {Met: noon.Add(-24 * time.Hour), Resets: noon.Add(48 * time.Hour)},
		"unsaid":   {Met: noon},
		"long-ago": {Met: noon.Add(-6 * time.Hour)},
	}
	for agents, want := range map[string]string{
		"soon untried reset": "untried", "soon reset untried": "reset", "unsaid long-ago": "long-ago", "unsaid soon": "soon", "days unsaid": "unsaid",
	} {
		if got := relay.Freest(strings.Fields(agents), limits, noon); got != want {
			t.Errorf("of %s it is %s, want %s", agents, got, want)
		}
	}
}
