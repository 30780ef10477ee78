package trail_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
)

// A world is a transcript whose records are steps, and what has been saved of it.
type world struct {
	how     trail.Rewrite
	file    []trail.Step
	read    []trail.Step // the records that the cursor has passed
	session trail.Session
	saved   []trail.Step
	clock   time.Time
}

func (w *world) write(kind trail.Kind, text string) {
	w.clock = w.clock.Add(time.Second)
	w.file = append(w.file, trail.Step{Kind: kind, Text: text, At: w.clock})
}

func (w *world) talk(turns ...string) {
	for _, turn := range turns {
		w.write(trail.Turn, turn)
		w.write(trail.Command, "make "+turn)
	}
}

// catchUp reads at most limit records, and saves only the steps that are reported as changed.
func (w *world) catchUp(limit int) (done bool) {
	same := func(a, b trail.Step) bool { return a.Text == b.Text && a.At.Equal(b.At) }
	how, before, given := w.how, w.session, slices.Clone(w.saved)
	how.Restarted = before.Cursors == nil || len(w.read) > len(w.file) || !slices.EqualFunc(w.read, w.file[:len(w.read)], same)
	rereading := before.Rereading()
	if how.Restarted {
		w.session, w.read, given = trail.Session{Cursors: map[string]*trail.Cursor{"": {}}}, nil, nil
	} else if rereading != nil {
		given = rereading.Passed(w.saved)
	}
	r := trail.NewRecorder(&w.session, given)
	r.Cursor = w.session.Cursors[""]
	for _, s := range w.file[len(w.read):min(len(w.file), len(w.read)+limit)] {
		w.read = append(w.read, s)
		if how.Undated {
			s.At = w.clock
		}
		r.Clock(s.At.Format(time.RFC3339))
		r.Add(s)
	}
	how.Partial = len(w.read) < len(w.file)
	if len(w.saved) > 0 && (how.Restarted || rereading != nil) {
		r.Rejoin(before, w.saved, how)
	}
	for _, s := range r.Changed() {
		if s.Seq > len(w.saved) {
			w.saved = append(w.saved, s)
		}
		w.saved[s.Seq-1] = s
	}
	return !how.Partial
}

func newWorld(how trail.Rewrite) *world { return &world{how: how, clock: time.Unix(1800000000, 0)} }

func texts(steps []trail.Step) (list []string) {
	for _, s := range steps {
		list = append(list, s.Text)
	}
	return list
}

func TestRewritesLoseNothingAndRepeatNothing(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(trail.Rewrite{})
		var want []string // of each step that was ever written, what must be saved
		var whole []trail.Step
		write := func(kind trail.Kind, text string) {
			w.write(kind, text)
			whole, want = append(whole, w.file[len(w.file)-1]), append(want, text)
		}
		for range 12 {
			from := random.IntN(len(w.file) + 1)
			to := from + random.IntN(len(w.file)-from+1)
			switch random.IntN(8) {
			case 0:
				w.file = w.file[from:]
			case 1:
				w.file = w.file[:from]
			case 2:
				w.file = slices.Delete(w.file, from, to)
			case 3:
				tail := slices.Clone(w.file[from:])
				w.file = nil
				write(trail.Summary, fmt.Sprint("so far ", len(whole)))
				w.file[0].At = whole[0].At // it stands in the place of the head
				whole[len(whole)-1] = w.file[0]
				w.file = append(w.file, tail...)
			case 4:
				w.session.Cursors = nil // the same records in other bytes
			case 5:
				w.file = slices.Clone(whole)
				slices.SortStableFunc(w.file, func(a, b trail.Step) int { return a.At.Compare(b.At) })
			case 6:
				if i := random.IntN(len(w.saved) + 1); i < len(w.saved) && w.saved[i].Kind == trail.Turn {
					w.saved[i], want[i] = w.saved[i].Erase(), ""
				}
			}
			for range random.IntN(4) {
				write(trail.Turn, fmt.Sprint("turn ", random.IntN(3)))
			}
			for !w.catchUp(1 + random.IntN(20)) {
				continue
			}
			if got := texts(w.saved); !slices.Equal(got, want) {
				t.Fatalf("seed %d: saved\n%q\nwant\n%q", seed, got, want)
			}
		}
	}
}

func TestRewritesOfAnUndatedTranscript(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(trail.Rewrite{Undated: true})
		var want []string
		for range 8 {
			from := random.IntN(len(w.file)/2 + 1)
			to := from + random.IntN(len(w.file)/2-from+1)
			turn := func() string { return fmt.Sprint("turn ", len(want)) }
			if seed%2 == 0 {
				// With no times, a turn that is cut and then given again cannot be told from one that stayed.
				turn = func() string { return "go on" }
				to = max(0, min(to, len(w.file)/2-1))
			}
			w.file = slices.Delete(w.file, 2*min(from, to), 2*to)
			for range random.IntN(4) {
				w.write(trail.Turn, turn())
				w.write(trail.Reply, fmt.Sprint("done with ", len(want)))
				want = append(want, texts(w.file[len(w.file)-2:])...)
			}
			w.catchUp(len(w.file))
			if got := texts(w.saved); !slices.Equal(got, want) {
				t.Fatalf("seed %d: saved\n%q\nwant\n%q", seed, got, want)
			}
		}
	}
}

func TestTurnsThatWereCutAreTakenBackOnlyWhereThatIsHowAClientUndoes(t *testing.T) {
	cut := func(w *world) { w.file = w.file[:2] }
	replace := func(w *world) { cut(w); w.talk("d") }
	for _, tt := range []struct {
		name    string
		undo    trail.Undo
		rewrite func(*world)
		want    string
	}{
		{"a log", trail.NeverUndone, replace, "a b c d"},
		{"cut", trail.UndoneIfCut, cut, "a"},
		{"emptied", trail.UndoneIfCut, func(w *world) { w.file = nil }, "a b c"},
		{"pruned", trail.UndoneIfCut, func(w *world) { w.file = w.file[4:]; w.talk("d") }, "a b c d"},
		{"summarized", trail.UndoneIfCut, func(w *world) { cut(w); w.write(trail.Summary, "s"); w.talk("d") }, "a b c d"},
		{"deleted", trail.UndoneIfReplaced, cut, "a b c"},
		{"replaced", trail.UndoneIfReplaced, replace, "a d"},
		{"all undone", trail.Undone, func(w *world) { w.file = nil }, ""},
		{"redone", trail.Undone, func(w *world) { all := w.file; cut(w); w.catchUp(9); w.file = all }, "a b c"},
		{"half redone", trail.Undone, func(w *world) { all := w.file; cut(w); w.catchUp(9); w.file = all[:4] }, "a b"},
	} {
		w := newWorld(trail.Rewrite{Undo: tt.undo})
		w.talk("a", "b", "c")
		w.catchUp(9)
		tt.rewrite(w)
		w.catchUp(9)
		kept := infer.Kept(w.saved)
		turns := slices.DeleteFunc(slices.Clone(kept), func(s trail.Step) bool { return s.Kind != trail.Turn })
		if got := strings.Join(texts(turns), " "); got != tt.want || !slices.Contains(texts(kept), "make c") {
			t.Errorf("%s: the turns are %q of %q, want %q", tt.name, got, texts(kept), tt.want)
		}
	}
}

func TestARewriteBringsResultsAndNoErasedWords(t *testing.T) {
	for _, undated := range []bool{false, true} {
		w := newWorld(trail.Rewrite{Undated: undated})
		w.talk("a", "call Bob", "c", "d")
		w.catchUp(9)
		w.saved[2], w.saved[3] = w.saved[2].Without([]string{"Bob"}), w.saved[3].Erase()
		w.file = w.file[2:]
		w.file[5].Outcome = trail.Failed
		w.catchUp(9)
		want := []string{"a", "make a", "call [redacted]", "", "c", "make c", "d", "make d"}
		if !slices.Equal(texts(w.saved), want) || w.saved[7].Outcome != trail.Failed {
			t.Errorf("undated %v: saved %+v", undated, w.saved)
		}
	}
}
