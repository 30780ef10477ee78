package txn_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/upkeep"
)

// In a bubble the clock stands in the year 2000, so entering and leaving one makes it jump.
func TestAClockThatJumpsLosesNothing(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("next", "The first step"))
	_, err := effects.Begin(t.Context(), p.Person(), effects.Intent{Key: "mail"})
	p.Must(err)
	synctest.Test(t, func(t *testing.T) {
		back := &opstest.Project{TB: t, Home: p.Home, Dir: p.Dir}
		back.Add(back.Person(), opstest.Draft("next", "The second step"))
		back.Expect(strings.Join(back.Notes, "\n"), "this machine's clock")
		back.Expect(back.Brief(back.Person()), "The second step", "!The first step", "IN DOUBT")
		if _, err := effects.Begin(t.Context(), back.Person(), effects.Intent{Key: "mail"}); err == nil {
			t.Error("an effect from the future was begun again")
		}
		time.Sleep(100 * 365 * 24 * time.Hour)
		ahead := &opstest.Project{TB: t, Home: p.Home, Dir: p.Dir}
		if _, err := upkeep.Curate(t.Context(), ahead.Person(), upkeep.CurateOptions{Prune: true}); !errors.Is(err, ops.ErrRefused) {
			t.Errorf("pruning a century ahead: %v", err)
		}
		ahead.Expect(fmt.Sprint(upkeep.Doctor(t.Context(), ahead.Person())), "over a year after")
		ahead.Add(ahead.Person(), opstest.Draft("next", "The third step"))
		ahead.Expect(strings.Join(ahead.Notes, "\n"), "clock is over a year after")
	})
	p.Add(p.Person(), opstest.Draft("next", "The fourth step"))
	p.Expect(p.Brief(p.Person()), "The fourth step", "!The third step")
	if r, err := upkeep.Fsck(t.Context(), p.Person(), false); err != nil || !r.OK || r.Entries != 6 {
		t.Errorf("%+v, error %v", r, err)
	}
}
