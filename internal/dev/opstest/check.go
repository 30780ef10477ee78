package opstest

import (
	"context"
	"strings"

	"github.com/baton/baton/internal/ops/upkeep"
)

// Must returns v, and panics if err is not nil.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Must ends the test if err is not nil.
func (p *Project) Must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// Expect checks that text has each phrase, and none of those that start with "!".
func (p *Project) Expect(text string, phrases ...string) {
	p.Helper()
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			p.Errorf("%q present: %v, in:\n%s", phrase, absent, text)
		}
	}
}

// ExpectSound checks that fsck finds no fault in the ledger.
func (p *Project) ExpectSound() {
	p.Helper()
	r, err := upkeep.Fsck(p.Context(), p.Person(), false)
	p.Must(err)
	if !r.OK {
		p.Errorf("fsck: %+v", r.Faults)
	}
}

// NeverActs is the function of an effect that must not be carried out. Calling it fails the test.
func (p *Project) NeverActs(context.Context, string) (string, error) {
	p.Error("the function was called")
	return "", nil
}
