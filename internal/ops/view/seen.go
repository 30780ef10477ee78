package view

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
)

// AsSeen returns the entry's id, with a digest of its status, challenges, replacements and
// conflicts. A verdict on that id is refused once any of those has changed. So it cannot grant
// what an agent asked for while the person was reading.
func (e Entry) AsSeen() string {
	seen := []string{e.Status}
	for _, c := range e.Challenges {
		seen = append(seen, c.Action, c.Why)
		if c.Target != nil {
			seen = append(seen, c.Target.ID)
		}
		for _, l := range c.Successors {
			seen = append(seen, l.ID)
		}
	}
	if e.RejectedBefore != nil {
		seen = append(seen, e.RejectedBefore.Entry.ID)
	}
	for _, links := range [][]Link{e.Supersedes, e.Conflicts} {
		seen = append(seen, "")
		for _, l := range links {
			seen = append(seen, l.ID)
		}
	}
	return e.ID + "@" + ledger.Sum(fmt.Appendf(nil, "%q", seen)).Short()
}

// BareIDs returns ids without what [Entry.AsSeen] adds.
func BareIDs(ids []string) []string {
	bare := make([]string, len(ids))
	for i, id := range ids {
		bare[i], _, _ = strings.Cut(id, "@")
	}
	return bare
}

// ResolveSeen is [ResolveAll] for ids that may come from [Entry.AsSeen]. It refuses one whose
// entry has changed since.
func ResolveSeen(tx *txn.Tx, ids ...string) ([]ledger.Record, error) {
	records, err := ResolveAll(tx, BareIDs(ids))
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		if !strings.Contains(id, "@") {
			continue
		}
		now, err := EntryOf(tx, records[i])
		if err != nil {
			return records, err
		}
		if now.AsSeen() != id {
			return records, ledger.Refusedf("%s changed while you were reading, so nothing was done; look at it again",
				now.Ref)
		}
	}
	return records, nil
}
