package envelope

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
)

// Contents is the statement's predicate. The signature shows who claims all this, not that it is true.
type Contents struct {
	Signer pubkey.Key   `json:"signer"`
	Time   time.Time    `json:"time"`
	Actor  ledger.Actor `json:"actor"` // who exported it
	Task   ledger.Hash  `json:"task"`  // one of the items

	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
	Dirty  bool   `json:"dirty,omitzero"` // there were uncommitted changes
	Patch  []byte `json:"patch,omitempty"`

	Items []Item `json:"items"` // oldest first
	Trail *Trail `json:"trail,omitempty"`
}

// An Item is an entry, with who said what of it.
type Item struct {
	ID   ledger.Hash    `json:"id"`
	Body jsontext.Value `json:"body"`

	Status    ledger.Status    `json:"status"`
	Reason    string           `json:"reason,omitempty"`
	Authority ledger.Authority `json:"authority,omitempty"`
	Actor     ledger.Actor     `json:"actor,omitzero"`
	Time      time.Time        `json:"time,omitzero"`
	Private   bool             `json:"private,omitzero"`
	// OfTask says that the sender wrote it, or ran its command, while on the task.
	OfTask bool `json:"of_task,omitzero"`

	Standing ledger.Standing `json:"standing,omitempty"`
	Outcome  ledger.Outcome  `json:"outcome,omitempty"`

	Supersedes []ledger.Hash `json:"supersedes,omitempty"`
	Because    []ledger.Hash `json:"because,omitempty"`
	Evidence   []ledger.Hash `json:"evidence,omitempty"`
}

// NewItem returns the item for a live entry that nobody stands behind.
func NewItem(e ledger.Entry) Item { return Item{ID: e.ID(), Body: e.Body(), Status: ledger.Current} }

// Entry returns the item's entry, as this baton would store it. Its id differs from the
// item's if it held a secret that the sender's baton missed.
func (it Item) Entry() (ledger.Entry, error) {
	e, err := ledger.ParseEntry(it.Body)
	if err != nil {
		return e, ledger.Invalidf("it is not an entry")
	}
	return e.Normalize()
}

// Check returns what makes c invalid, if anything does.
func (c Contents) Check() error {
	if c.Commit != "" && !isCommitID(c.Commit) {
		return ledger.Invalidf("its commit is not a commit's id")
	}
	kinds := map[ledger.Hash]ledger.Kind{}
	for i, it := range c.Items {
		e, err := it.check(c.Task)
		if kinds[it.ID] != "" {
			err = ledger.Invalidf("it comes twice")
		}
		if err != nil {
			return ledger.Invalidf("item %d (%s): %v", i+1, it.ID.Short(), err)
		}
		kinds[it.ID] = e.Kind
	}
	if kinds[c.Task] != ledger.Task {
		return ledger.Invalidf("its task is not among its items")
	}
	for i, it := range c.Items {
		for _, id := range slices.Concat(it.Supersedes, it.Because, it.Evidence) {
			if kinds[id] == "" {
				return ledger.Invalidf("item %d (%s): it links to %s, which is not among the items",
					i+1, it.ID.Short(), id.Short())
			}
		}
	}
	return nil
}

func isCommitID(s string) bool { return ledger.IsHex(s) && (len(s) == 40 || len(s) == 64) }

var (
	withdrawnStatuses = []ledger.Status{ledger.Superseded, ledger.Closed, ledger.Rejected}
	authorities       = []ledger.Authority{"", ledger.ByUser, ledger.ByApproval, ledger.ByAgent}
)

// check returns the item's entry, and what makes the item invalid in the envelope of a task.
func (it Item) check(task ledger.Hash) (ledger.Entry, error) {
	body := it.Body.Clone()
	if body.Canonicalize() != nil || ledger.Sum(body) != it.ID {
		return ledger.Entry{}, ledger.Invalidf("its id is not the hash of its body")
	}
	e, err := it.Entry()
	switch {
	case err != nil:
		return e, err
	case !it.belongs(e, task):
		return e, ledger.Invalidf("it belongs neither to the task nor to the project")
	case !it.Status.Live() && !slices.Contains(withdrawnStatuses, it.Status):
		return e, ledger.Invalidf("unknown status %q", it.Status)
	case it.Outcome != "" && !it.Outcome.Valid():
		return e, ledger.Invalidf("unknown outcome %q", it.Outcome)
	case !slices.Contains(authorities, it.Authority):
		return e, ledger.Invalidf("unknown authority %q", it.Authority)
	}
	_, err = ledger.NormalizeText("reason", it.Reason)
	return e, err
}

// belongs reports whether the item, whose entry is e, may travel in the envelope of a task.
func (it Item) belongs(e ledger.Entry, task ledger.Hash) bool {
	switch {
	case e.Kind == ledger.Handoff, e.Kind == ledger.Task && it.ID != task:
		return false
	case e.Scope == ledger.Project:
		return true
	}
	return e.Scope.Task() == task && !e.Kind.IsMade()
}

// Redacted returns what a ledger may keep of c: no patch, and no secret that the
// sender's baton missed. An entry that loses one gets a new id, and links follow.
func (c Contents) Redacted(now time.Time) (Contents, error) {
	if err := c.Check(); err != nil {
		return c, err
	}
	c = c.normalized()
	c.Patch = nil
	c.Branch = ""
	if c.Trail != nil {
		c.Trail = newTrail(c.Trail.Client, c.Trail.Local(now))
	}
	return c, nil
}

// normalized returns c with each item as this baton would store it, under the id that it then has.
func (c Contents) normalized() Contents {
	entries := make([]ledger.Entry, len(c.Items))
	ids := map[ledger.Hash]ledger.Hash{} // from the sender's id to the new one
	for i, it := range c.Items {
		entries[i], _ = it.Entry() // Check has read it
		ids[it.ID] = entries[i].ID()
	}
	c.Task = ids[c.Task]
	for i, it := range c.Items {
		if entries[i].Scope != ledger.Project {
			entries[i].Scope = ledger.TaskScope(c.Task)
			ids[it.ID] = entries[i].ID()
		}
	}
	items := make([]Item, 0, len(c.Items))
	seen := map[ledger.Hash]bool{}
	for i, it := range c.Items {
		it.ID = ids[it.ID]
		if seen[it.ID] { // the two differed only in a secret
			continue
		}
		seen[it.ID] = true
		it.Body = entries[i].Body()
		it.Reason, _ = ledger.NormalizeText("reason", it.Reason) // Check has read it
		it.Supersedes = relinked(it.Supersedes, ids)
		it.Because = relinked(it.Because, ids)
		it.Evidence = relinked(it.Evidence, ids)
		items = append(items, it)
	}
	c.Items = items
	return c
}

// relinked returns a copy of links, with each id replaced by its new one.
func relinked(links []ledger.Hash, ids map[ledger.Hash]ledger.Hash) []ledger.Hash {
	links = slices.Clone(links)
	for i, id := range links {
		links[i] = ids[id]
	}
	return links
}

// Finished reports whether the sender had finished the task.
func (c Contents) Finished() bool {
	return slices.ContainsFunc(c.Items, func(it Item) bool { return it.ID == c.Task && it.Status == ledger.Closed })
}

// CanArrive reports whether a ledger that lacks the item can take it in the state that it had
// for the sender. An import has only an agent's authority, which cannot withdraw a check or free
// an effect's key. And a next step that was replaced would displace the latest.
func (it Item) CanArrive(kind ledger.Kind) bool {
	switch kind {
	case ledger.Effect:
		return it.Outcome != ledger.NotDone
	case ledger.Check:
		return it.Status.Live()
	case ledger.Next:
		return it.Status.Live() || it.Status == ledger.Closed
	}
	return true
}
