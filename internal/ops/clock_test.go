package ops_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/ops"
)

// In a bubble the clock stands in the year 2000, so entering and leaving one makes it jump.
func TestAClockThatJumpsLosesNothing(t *testing.T) {
	p := newProject(t)
	p.add(p.person(), draft("next", "The first step"))
	_, err := p.person().BeginEffect(t.Context(), ops.Intent{Key: "mail"})
	p.must(err)
	synctest.Test(t, func(t *testing.T) {
		back := &project{TB: t, home: p.home, dir: p.dir}
		back.add(back.person(), draft("next", "The second step"))
		back.expect(strings.Join(back.notes, "\n"), "this machine's clock")
		back.expect(back.brief(back.person()), "The second step", "!The first step", "IN DOUBT")
		if _, err := back.person().BeginEffect(t.Context(), ops.Intent{Key: "mail"}); err == nil {
			t.Error("an effect from the future was begun again")
		}
		time.Sleep(100 * 365 * 24 * time.Hour)
		ahead := &project{TB: t, home: p.home, dir: p.dir}
		if _, err := ahead.person().Curate(t.Context(), ops.CurateOptions{Prune: true}); !errors.Is(err, ops.ErrRefused) {
			t.Errorf("pruning a century ahead: %v", err)
		}
		ahead.expect(fmt.Sprint(ahead.person().Doctor(t.Context())), "over a year after")
		ahead.add(ahead.person(), draft("next", "The third step"))
		ahead.expect(strings.Join(ahead.notes, "\n"), "clock is over a year after")
	})
	p.add(p.person(), draft("next", "The fourth step"))
	p.expect(p.brief(p.person()), "The fourth step", "!The third step")
	if r, err := p.person().Fsck(t.Context(), false); err != nil || !r.OK || r.Entries != 6 {
		t.Errorf("%+v, error %v", r, err)
	}
}
