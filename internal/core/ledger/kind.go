package ledger

import (
	"slices"
	"strings"
)

// A Kind says what an entry is for.
type Kind string

// The kinds that people and agents write.
const (
	Goal       Kind = "goal"
	Todo       Kind = "todo"
	Next       Kind = "next"
	Check      Kind = "check"
	Constraint Kind = "constraint"
	Decision   Kind = "decision"
	DeadEnd    Kind = "dead-end"
	Finding    Kind = "finding"
	Note       Kind = "note"
	Profile    Kind = "profile"
)

// The kinds that baton makes itself. Their entries carry a nonce.
const (
	Task    Kind = "task"
	Handoff Kind = "handoff"
	Receipt Kind = "receipt"
	Effect  Kind = "effect" // one attempt at an outside action
	Value   Kind = "value"  // one version of what a program keeps under a key
)

// Authored returns the kinds that people and agents write.
func Authored() []Kind {
	return []Kind{Goal, Todo, Next, Check, Constraint, Decision, DeadEnd, Finding, Note, Profile}
}

// IsAuthored reports whether k is one of [Authored].
func (k Kind) IsAuthored() bool { return slices.Contains(Authored(), k) }

// Made returns the kinds that baton makes itself.
func Made() []Kind { return []Kind{Task, Handoff, Receipt, Effect, Value} }

// IsMade reports whether k is one of [Made].
func (k Kind) IsMade() bool { return slices.Contains(Made(), k) }

// IsHistory reports whether entries of kind k record what happened, and so
// cannot be withdrawn.
func (k Kind) IsHistory() bool { return k == Handoff || k == Receipt || k == Effect || k == Value }

// HasBrief reports whether a brief's marker can name an entry of kind k.
func (k Kind) HasBrief() bool { return k == Task || k == Handoff }

// Claims returns the kinds for which [Kind.IsClaim] holds.
func Claims() []Kind { return []Kind{Check, Finding, DeadEnd} }

// IsClaim reports whether entries of kind k assert something that evidence
// could bear out, and so have a standing.
func (k Kind) IsClaim() bool { return slices.Contains(Claims(), k) }

// InTask reports whether k belongs to a task unless the writer says otherwise.
func (k Kind) InTask(fromSession bool) bool {
	return k == Goal || k == Todo || k == Next || k == Check || k == Constraint && fromSession
}

// ParseKind returns the authored kind called name.
func ParseKind(name string) (Kind, error) {
	if k := Kind(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "_", "-"))); k.IsAuthored() {
		return k, nil
	}
	return "", Invalidf("unknown kind %q; use one of: %s", name, joinKinds(Authored()))
}

func joinKinds(kinds []Kind) string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = string(k)
	}
	return strings.Join(names, ", ")
}

// A Scope is where an entry applies: [Project], or one task.
type Scope string

// Project is the scope of entries that apply to every task.
const Project Scope = "project"

// TaskScope returns the scope of the task with the given id.
func TaskScope(task Hash) Scope { return "task:" + Scope(task) }

// Task returns the task that s names, or "" for [Project].
func (s Scope) Task() Hash {
	if id, ok := strings.CutPrefix(string(s), "task:"); ok {
		return Hash(id)
	}
	return ""
}

func (s Scope) valid() bool { return s == Project || s.Task().Valid() }
