package ledger

import (
	"slices"
	"strings"
)

// A Kind says what an entry is for. The table [kinds] gives the properties of each.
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

// kindInfo holds the properties of one kind.
type kindInfo struct {
	kind   Kind
	fields []string // its text fields besides text and why, by their names in [Entry.fields]

	made          bool // baton makes it; otherwise it is authored, by a person or an agent
	inTask        bool // it belongs to a task unless its writer says otherwise
	needsApproval bool // under the default policy, an agent's entry waits for a person's approval
	claim         bool // it asserts something that evidence could bear out, so it has a standing
	protected     bool // only a person may retire it, even if an agent wrote it
	anyoneCloses  bool // an agent may close it, even if a person wrote it
	history       bool // it records what happened, so it cannot be withdrawn
	hasBrief      bool // a brief's marker can name it
}

// kinds describes every kind, in the order in which lists show them.
//
// To add an authored kind, give it a constant above and a row here. That is enough to
// add, list, search, share and review its entries from every front end. Then:
//
//   - Give it a section in internal/core/brief, a place in Add in internal/core/bundle,
//     and a heading in internal/exchange/bridge/markdown.
//   - Name it where the kinds are spelled out: the help of "baton add", Content.Kind in
//     internal/ops/view, Entry.Kind in the root package, sdk/js/src/types.ts and record-tool.ts,
//     docs/ledger.md, docs/format.md and docs/envelope.schema.json.
//   - Decide whether the features that pick kinds by name should take it too, such as the guard,
//     a subagent's brief and distilling. "git grep ledger.DeadEnd internal/ops" shows them.
//   - Run "make manual", and update api/released.txt as AGENTS.md says.
//
// A new text field also needs a member of [Entry] and a line in [Entry.fields], and a
// way in from each front end: "git grep -il 'pass.\?means'" shows the path of an existing one.
//
// A kind's name is stored, so it can never change. The fold reads needsApproval, protected,
// anyoneCloses and history, so changing one of those changes the state of old ledgers.
var kinds = []kindInfo{
	{kind: Goal, inTask: true, fields: []string{"done_when", "reply_to"}},
	{kind: Todo, inTask: true, anyoneCloses: true, fields: []string{"waiting_on", "due", "every"}},
	{kind: Next, inTask: true, fields: []string{"command", "pass_means", "fail_means"}},
	{kind: Check, inTask: true, claim: true, protected: true, fields: []string{"command"}},
	{kind: Constraint, needsApproval: true, fields: []string{"quote"}},
	{kind: Decision, needsApproval: true, fields: []string{"quote"}},
	{kind: DeadEnd, claim: true, fields: []string{"observed", "quote"}},
	{kind: Finding, claim: true, fields: []string{"how", "quote"}},
	{kind: Note},
	{kind: Profile, needsApproval: true},

	{kind: Task, made: true, hasBrief: true, anyoneCloses: true},
	{kind: Handoff, made: true, hasBrief: true, history: true, fields: []string{"branch", "by"}},
	{kind: Receipt, made: true, history: true},
	{kind: Effect, made: true, history: true, fields: []string{"command", "key", "target"}},
	{kind: Value, made: true, history: true},
}

// info returns the row of k. A kind from a newer release has none, and gets the zero value.
func (k Kind) info() kindInfo {
	for i := range kinds {
		if kinds[i].kind == k {
			return kinds[i]
		}
	}
	return kindInfo{}
}

// kindsWhere returns the kinds for which keep holds, in a new slice.
func kindsWhere(keep func(Kind) bool) []Kind {
	var list []Kind
	for _, info := range kinds {
		if keep(info.kind) {
			list = append(list, info.kind)
		}
	}
	return slices.Clip(list)
}

// Authored returns the kinds that people and agents write.
func Authored() []Kind { return kindsWhere(Kind.IsAuthored) }

// Made returns the kinds that baton makes itself.
func Made() []Kind { return kindsWhere(Kind.IsMade) }

// Claims returns the kinds for which [Kind.IsClaim] holds.
func Claims() []Kind { return kindsWhere(Kind.IsClaim) }

// ClaimsButChecks returns the kinds of claim that are not part of a checklist.
func ClaimsButChecks() []Kind {
	return slices.DeleteFunc(Claims(), func(k Kind) bool { return k == Check })
}

// IsAuthored reports whether k is one of [Authored].
func (k Kind) IsAuthored() bool {
	info := k.info()
	return info.kind != "" && !info.made
}

// IsMade reports whether k is one of [Made].
func (k Kind) IsMade() bool { return k.info().made }

// IsClaim reports whether entries of kind k assert something that evidence
// could bear out, and so have a standing.
func (k Kind) IsClaim() bool { return k.info().claim }

// IsRuling reports whether an agent's entry of kind k waits for approval under the default policy.
func (k Kind) IsRuling() bool { return k.info().needsApproval }

// IsHistory reports whether entries of kind k record what happened, and so
// cannot be withdrawn.
func (k Kind) IsHistory() bool { return k.info().history }

// HasBrief reports whether a brief's marker can name an entry of kind k.
func (k Kind) HasBrief() bool { return k.info().hasBrief }

// InTask reports whether k belongs to a task unless the writer says otherwise.
// A constraint does only if it is written from an agent's session.
func (k Kind) InTask(fromSession bool) bool {
	return k.info().inTask || k == Constraint && fromSession
}

// hasField reports whether entries of kind k may have the named text field.
func (k Kind) hasField(name string) bool {
	return name == "text" || name == "why" || slices.Contains(k.info().fields, name)
}

// ParseKind returns the authored kind called name.
func ParseKind(name string) (Kind, error) {
	k := Kind(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "_", "-")))
	if !k.IsAuthored() {
		return "", Invalidf("unknown kind %q; use one of: %s", name, joinKinds(Authored()))
	}
	return k, nil
}

func joinKinds(list []Kind) string {
	names := make([]string, len(list))
	for i, k := range list {
		names[i] = string(k)
	}
	return strings.Join(names, ", ")
}
