// Package standing lets a person keep or drop the standing rules that baton found in their words.
package standing

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Rule is a standing rule that waits for a verdict.
type Rule struct {
	recall.Rule
	// Paths are the files and folders of the worktree that it names, from the top.
	Paths []string
}

// Pending returns the rules that wait for a verdict, the oldest first. It first reads the sessions that are unread.
func Pending(ctx context.Context, l *txn.Ledger) (pending []Rule, err error) {
	err = history.Reading(l)(ctx, func(tx *txn.Tx) error {
		rules, err := recalling.Rules(tx)
		for _, r := range rules {
			pending = append(pending, Of(l, r))
		}
		return err
	})
	return pending, err
}

// Count returns how many rules wait for a verdict, among the sessions that have been read.
func Count(ctx context.Context, l *txn.Ledger) (n int, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		rules, err := recalling.Rules(tx)
		n = len(rules)
		return err
	})
	return n, err
}

// AsSeen tells r from the other rules of its step, and from itself once the user has said more about it.
func (r Rule) AsSeen() string {
	seen := append([]string{r.Text}, r.Paths...)
	if r.Later != nil {
		seen = append(seen, r.Later.Text)
	}
	return r.Ref + "@" + ledger.Sum(fmt.Appendf(nil, "%q", seen)).Short()
}

// Find returns the pending rule that [Rule.AsSeen] gave an id.
func Find(ctx context.Context, l *txn.Ledger, id string) (Rule, error) {
	pending, err := Pending(ctx, l)
	if err != nil {
		return Rule{}, err
	}
	i := slices.IndexFunc(pending, func(r Rule) bool { return r.AsSeen() == id })
	if i < 0 {
		return Rule{}, ledger.Refusedf("the rule changed while you were reading, so nothing was done; look at it again")
	}
	return pending[i], nil
}

// Of returns r with the paths that it names in l's worktree.
func Of(l *txn.Ledger, r recall.Rule) Rule { return Rule{Rule: r, Paths: pathsIn(r.Text, l.Tree.Root)} }

// pathsIn returns the words of a text that are written as paths, and name something below root.
func pathsIn(text, root string) (paths []string) {
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimLeft(strings.TrimRight(word, "`\"'),.;:!?*"), "`\"'(@")
		path := filepath.Clean(word)
		if !strings.ContainsAny(word, "/.") || !filepath.IsLocal(path) || path == "." {
			continue
		}
		if _, err := os.Lstat(filepath.Join(root, path)); err == nil {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	return slices.Compact(paths)
}

// Entry returns the public form of r: a step of the trail, cut to the rule's words, that is proposed.
func (r Rule) Entry() view.Entry {
	client, id, _ := strings.Cut(r.Session, ":")
	step := trail.Step{Kind: trail.Turn, Ref: r.Ref, At: r.At, Text: r.Text, Prompt: r.ReplyTo}
	step.Session = &trail.Session{ID: id}
	e := view.StepEntry(step, client)
	e.Step, e.Status, e.On = "rule", string(ledger.Proposed), r.Paths
	return e
}

// A Verdict is what a person does with a rule.
type Verdict int

// The verdicts. All but Drop record a constraint of the person's own.
const (
	Drop       Verdict = iota // it is not brought up again, unless the user says it anew
	Keep                      // for the project
	Hold                      // for the project, and edits of its paths are refused
	Everywhere                // for all the user's projects
)

// Judge carries out a verdict, and returns the constraint, or else the rule as it now stands. It is for a person only.
func Judge(ctx context.Context, l *txn.Ledger, r Rule, verdict Verdict) (e view.Entry, err error) {
	if !l.IsPerson() {
		return e, ledger.NeedsPerson("keep or drop a standing rule")
	}
	draft := entries.Draft{Content: view.Content{Kind: string(ledger.Constraint), Text: r.Text}, Reopen: true}
	if r.ReplyTo != "" {
		draft.Why = "said in reply to: " + r.ReplyTo
	}
	if r.Kind == recall.NamedCheck {
		draft.Why = "a check that the user named for several tasks"
	}
	switch verdict {
	case Drop:
		e = r.Entry()
		e.Status = string(ledger.Rejected)
	case Everywhere:
		e, _, err = everywhere.Add(ctx, l, draft)
	default:
		draft.Project, draft.Hold = true, verdict == Hold
		for _, path := range r.Paths {
			draft.On = append(draft.On, filepath.Join(l.Tree.Root, path))
		}
		e, _, err = entries.Add(ctx, l, draft)
	}
	if err != nil {
		return e, err
	}
	return e, l.Write(ctx, func(tx *txn.Tx) error { return recalling.AddVerdicts(tx, r.Verdict(tx.Now)) })
}

// IsRuleID reports whether id has the form of a rule's, which is that of its step.
func IsRuleID(id string) bool {
	_, _, isStep := trail.ParseStepRef(id)
	return isStep
}

// JudgeAll gives a verdict on the pending rules of some steps. It gives none if any of those has no such rule,
// or several.
func JudgeAll(ctx context.Context, l *txn.Ledger, ids []string, verdict Verdict) ([]view.Entry, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	pending, err := Pending(ctx, l)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		own := slices.DeleteFunc(slices.Clone(pending), func(r Rule) bool { return r.Ref != id })
		switch {
		case len(own) == 0:
			return nil, ledger.NotFoundf("%s holds no standing rule that waits for review; baton review lists them", id)
		case len(own) > 1:
			return nil, ledger.NotFoundf("%s holds %d standing rules; baton review asks about each", id, len(own))
		}
	}
	var judged []view.Entry
	for _, r := range pending {
		if !slices.Contains(ids, r.Ref) {
			continue
		}
		e, err := Judge(ctx, l, r, verdict)
		if err != nil {
			return judged, err
		}
		judged = append(judged, e)
	}
	return judged, nil
}
