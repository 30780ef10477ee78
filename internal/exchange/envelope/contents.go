package envelope

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
)

// Contents is the statement's predicate. All of it is only the signer's word.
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

// Entry returns the item's entry, as this baton would store it. Its id is another
// if it held a secret that the sender's baton missed.
func (it Item) Entry() (ledger.Entry, error) {
	e, err := ledger.ParseEntry(it.Body)
	if err != nil {
		return e, ledger.Invalidf("it is not an entry")
	}
	return e.Normalize()
}

// Check returns what makes c invalid, if anything does.
func (c Contents) Check() error {
	if c.Commit != "" && (!ledger.IsHex(c.Commit) || len(c.Commit) != 40 && len(c.Commit) != 64) {
		return ledger.Invalidf("its commit is not a commit's id")
	}
	kinds := map[ledger.Hash]ledger.Kind{}
	for i, it := range c.Items {
		e, err := it.check(c.Task)
		if kinds[it.ID] != "" {
			err = ledger.Invalidf("it comes twice")
		}
		if kinds[it.ID] = e.Kind; err != nil {
			return ledger.Invalidf("item %d (%s): %v", i+1, it.ID.Short(), err)
		}
	}
	if kinds[c.Task] != ledger.Task {
		return ledger.Invalidf("its task is not among its items")
	}
	for i, it := range c.Items {
		for _, id := range slices.Concat(it.Supersedes, it.Because, it.Evidence) {
			if kinds[id] == "" {
				return ledger.Invalidf("item %d (%s): it links to %s, which is not among the items", i+1, it.ID.Short(), id.Short())
			}
		}
	}
	return nil
}

func (it Item) check(task ledger.Hash) (ledger.Entry, error) {
	body := it.Body.Clone()
	if body.Canonicalize() != nil || ledger.Sum(body) != it.ID {
		return ledger.Entry{}, ledger.Invalidf("its id is not the hash of its body")
	}
	e, err := it.Entry()
	switch {
	case err != nil:
	case e.Kind == ledger.Handoff, e.Kind == ledger.Task && it.ID != task, e.Scope != ledger.Project && (e.Scope.Task() != task || e.Kind.IsMade()):
		err = ledger.Invalidf("it belongs neither to the task nor to the project")
	case !it.Status.Live() && !slices.Contains([]ledger.Status{ledger.Superseded, ledger.Closed, ledger.Rejected}, it.Status):
		err = ledger.Invalidf("unknown status %q", it.Status)
	case it.Outcome != "" && !it.Outcome.Valid():
		err = ledger.Invalidf("unknown outcome %q", it.Outcome)
	case !slices.Contains([]ledger.Authority{"", ledger.ByUser, ledger.ByApproval, ledger.ByAgent}, it.Authority):
		err = ledger.Invalidf("unknown authority %q", it.Authority)
	default:
		_, err = ledger.NormalizeText("reason", it.Reason)
	}
	return e, err
}

// Redacted returns what a ledger may keep of c: no patch, and no secret that the
// sender's baton missed. An entry that loses one gets a new id, and links follow.
func (c Contents) Redacted(now time.Time) (Contents, error) {
	if err := c.Check(); err != nil {
		return c, err
	}
	entries, ids := make([]ledger.Entry, len(c.Items)), map[ledger.Hash]ledger.Hash{}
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
	items, seen := make([]Item, 0, len(c.Items)), map[ledger.Hash]bool{}
	for i, it := range c.Items {
		it.ID, it.Body = ids[it.ID], entries[i].Body()
		it.Reason, _ = ledger.NormalizeText("reason", it.Reason)
		for _, links := range []*[]ledger.Hash{&it.Supersedes, &it.Because, &it.Evidence} {
			*links = slices.Clone(*links)
			for j, id := range *links {
				(*links)[j] = ids[id]
			}
		}
		if !seen[it.ID] {
			seen[it.ID], items = true, append(items, it)
		}
	}
	if c.Items, c.Patch, c.Branch = items, nil, ""; c.Trail != nil {
		c.Trail = newTrail(c.Trail.Client, c.Trail.Local(now))
	}
	return c, nil
}

// Finished reports whether the sender had finished the task.
func (c Contents) Finished() bool {
	return slices.ContainsFunc(c.Items, func(it Item) bool { return it.ID == c.Task && it.Status == ledger.Closed })
}

// CanArrive reports whether a ledger that lacks the item can be given it as it
// stood. An agent's word cannot withdraw a check or free an effect's key, and an
// old next step would displace the latest.
func (it Item) CanArrive(kind ledger.Kind) bool {
	if kind == ledger.Effect {
		return it.Outcome != ledger.NotDone
	}
	return it.Status.Live() || kind != ledger.Check && (kind != ledger.Next || it.Status == ledger.Closed)
}
