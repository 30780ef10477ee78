package ledger

import (
	"slices"
	"strings"
)

// checkHold refuses a hold that could never take effect.
func (e Entry) checkHold() error {
	switch {
	case !e.Hold:
		return nil
	case e.Kind != Constraint:
		return Invalidf("a %s cannot hold edits back; record a constraint", e.Kind)
	case len(e.On) == 0:
		return Invalidf("a hold needs the files or folders that it is on; name them with --on")
	}
	for _, p := range e.On {
		if strings.ContainsAny(p, "*?") {
			return Invalidf("a hold takes no pattern, such as %q; name each file, or their folder", p)
		}
	}
	return nil
}

// Holds reports whether r makes the guard refuse edits: it is current, and a person wrote or approved
// its hold. A quote is not enough, since the user's words do not name the paths or ask for a refusal.
func (r Record) Holds() bool {
	if !r.Entry.Hold || r.Kind != Constraint || r.Status != Current || r.Authority == ByAgent {
		return false
	}
	if r.Unconfirmed != nil && !r.Unconfirmed.Kept {
		return false
	}
	mayBeQuoted := r.Authority == ByUser && r.Scope != Project && !r.Actor.Person
	return !mayBeQuoted
}

// Covers reports whether a change of a path changes something that e is on. The removal of a folder
// changes all that is below it.
func (e Entry) Covers(path string, removed bool) bool {
	return slices.ContainsFunc(e.On, func(on string) bool { return within(path, on) || removed && within(on, path) })
}

func within(path, folder string) bool {
	return folder == "." || path == folder || strings.HasPrefix(path, folder+"/")
}
