package syncer_test

import (
	"context"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/view"
)

// act makes one random write, and returns the id of an entry if it added one.
func act(p *opstest.Project, r *mathrand.Rand, n int) string {
	l := p.Person()
	if r.IntN(2) == 0 {
		l = p.Agent("codex", "s1")
	}
	known, err := query.Log(p.Context(), l, view.Filter{})
	p.Must(err)
	d := opstest.Draft([]string{"decision", "constraint", "note", "dead-end"}[r.IntN(4)], fmt.Sprint("thought ", n))
	d.Project = true
	var id string
	if len(known) > 0 {
		id = known[r.IntN(len(known))].ID
	}
	var added view.Entry
	switch roll := r.IntN(12); {
	case id == "" || roll < 4:
		added, _, err = entries.Add(p.Context(), l, d)
	case roll < 7:
		d.Supersedes = []string{id}
		added, _, err = entries.Add(p.Context(), l, d)
	case roll < 9:
		_, err = entries.Approve(p.Context(), p.Person(), id)
	case roll < 10:
		_, err = entries.Reject(p.Context(), p.Person(), "no", id)
	case roll < 11:
		_, err = entries.Close(p.Context(), l, id, "over")
	default:
		_, err = entries.Redact(p.Context(), l, id)
	}
	if !errors.Is(err, ops.ErrRefused) {
		p.Must(err)
	}
	return added.ID
}

// converge has the clones write offline and sync at once, with some syncs cut short. lose
// makes the remote forget what it has.
func converge(tm opstest.Team, t *testing.T, lose func()) {
	rounds, seed := 5, mathrand.Uint64()
	if longtest.Wanted() {
		rounds = 25
	}
	t.Log("seed", seed)
	r := mathrand.New(mathrand.NewPCG(seed, 0))
	var added []string
	for round := range rounds {
		for _, p := range tm.Clones {
			synctest.Test(t, func(t *testing.T) { // whose clock starts in 2000
				time.Sleep(time.Duration(r.IntN(60*365*24)) * time.Hour)
				skewed := &opstest.Project{TB: t, Home: p.Home, Dir: p.Dir}
				for range r.IntN(4) {
					added = append(added, act(skewed, r, len(added)))
				}
			})
		}
		var racing sync.WaitGroup
		for _, p := range tm.Clones {
			l, patience := p.Person(), []time.Duration{0, time.Millisecond << r.IntN(10), time.Minute}[r.IntN(3)]
			racing.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				if s, _ := syncer.Sync(ctx, l, syncer.Options{Agree: opstest.Yes}); len(s.SetAside) > 0 {
					t.Errorf("set aside: %+v", s)
				}
			})
		}
		if racing.Wait(); round%4 == 2 {
			lose()
		}
	}
	all := append([]*opstest.Project{tm.Clone()}, tm.Clones...)
	for range 2 {
		for _, p := range all {
			p.Sync()
		}
	}
	want := all[0].State()
	all[0].Expect(want, append(added, "!text missing")...)
	for i, p := range all {
		if got := p.State(); got != want {
			t.Errorf("clone %d has\n%s\nand clone 0\n%s", i, got, want)
		}
		if s := p.Sync(); s.Pushed+s.Received > 0 {
			t.Errorf("clone %d is not at rest: %+v", i, s)
		}
		p.ExpectSound()
	}
}
