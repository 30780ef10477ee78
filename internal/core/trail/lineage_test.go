package trail_test

import (
	"slices"
	"testing"

	"github.com/baton/baton/internal/core/trail"
)

// someSteps is an archive of one session, with the steps of the given Seq.
type someSteps []int

func (a someSteps) Steps(string) (steps []trail.Step, _ error) {
	for _, seq := range a {
		steps = append(steps, trail.Step{Seq: seq, Kind: trail.Turn})
	}
	return steps, nil
}

func (someSteps) Origins(trail.Step) ([]trail.Origin, bool, error) { return nil, false, nil }

func TestLineageGoesBySeq(t *testing.T) {
	for _, tt := range []struct{ through, want []int }{
		{[]int{3}, []int{2}},
		{[]int{1}, nil},
		{[]int{40, 3, 41}, []int{2, 40, 41}},
		{[]int{39, 0}, []int{2, 40, 41, 90}},
	} {
		var from []trail.Origin
		for _, through := range tt.through {
			from = append(from, trail.Origin{Session: "a", Through: through})
		}
		steps, err := trail.Lineage(someSteps{2, 40, 41, 90}, from...)
		var got []int
		for _, s := range steps {
			got = append(got, s.Seq)
		}
		if err != nil || !slices.Equal(got, tt.want) {
			t.Errorf("through %v: got %v, want %v; error %v", tt.through, got, tt.want, err)
		}
	}
}

func TestBriefs(t *testing.T) {
	brief := func(id string) string { return trail.Heading("x", id) + "\n## Goal\n" + trail.Footer(id) + "\n" }
	if got := trail.Briefs("see " + brief("9f3c1a2e") + "not (baton:00000000), but\n" + brief("03be7712")); !slices.Equal(got, []string{"9f3c1a2e", "03be7712"}) {
		t.Errorf("got %v", got)
	}
}
