package ops_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/upkeep"
)

// In a bubble the clock stands in the year 2000, so entering and leaving one makes it jump.
func TestAClockThatJumpsLosesNothing(t *testing.T) {
	p := newProject(t)
	p.add(p.person(), draft("next", "The first step"))
	_, err := effects.Begin(t.Context(), p.person(), effects.Intent{Key: "mail"})
	p.must(err)
	synctest.Test(t, func(t *testing.T) {
		back := &project{TB: t, home: p.home, dir: p.dir}
		back.add(back.person(), draft("next", "The second step"))
		back.expect(strings.Join(back.notes, "\n"), "this machine's clock")
		back.expect(back.brief(back.person()), "The second step", "!The first step", "IN DOUBT")
		if _, err := effects.Begin(t.Context(), back.person(), effects.Intent{Key: "mail"}); err == nil {
			t.Error("an effect from the future was begun again")
		}
		time.Sleep(100 * 365 * 24 * time.Hour)
		ahead := &project{TB: t, home: p.home, dir: p.dir}
		if _, err := upkeep.Curate(t.Context(), ahead.person(), upkeep.CurateOptions{Prune: true}); !errors.Is(err, ops.ErrRefused) {
			t.Errorf("pruning a century ahead: %v", err)
		}
		ahead.expect(fmt.Sprint(upkeep.Doctor(t.Context(), ahead.person())), "over a year after")
		ahead.add(ahead.person(), draft("next", "The third step"))
		ahead.expect(strings.Join(ahead.notes, "\n"), "clock is over a year after")
	})
	p.add(p.person(), draft("next", "The fourth step"))
	p.expect(p.brief(p.person()), "The fourth step", "!The third step")
	if r, err := upkeep.Fsck(t.Context(), p.person(), false); err != nil || !r.OK || r.Entries != 6 {
		t.Errorf("%+v, error %v", r, err)
	}
}
