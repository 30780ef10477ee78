package view

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
)

// AsSeen returns an id for the entry that a verdict accepts only while the entry's
// status, challenges, replacements and conflicts are as they are in e. It keeps a
// verdict from granting what an agent asked for while the person was reading.
func (e Entry) AsSeen() string {
	seen := []string{e.Status}
	for _, c := range e.Challenges {
		seen = append(seen, c.Action, c.Why)
		if c.Target != nil {
			seen = append(seen, c.Target.ID)
		}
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

// ResolveSeen is resolveAll for ids that may be from [Entry.AsSeen].
func ResolveSeen(tx *txn.Tx, ids ...string) ([]ledger.Record, error) {
	records, err := ResolveAll(tx, BareIDs(ids))
	for i := 0; i < len(records) && err == nil; i++ {
		if !strings.Contains(ids[i], "@") {
			continue
		}
		var now Entry
		if now, err = EntryOf(tx, records[i]); err == nil && now.AsSeen() != ids[i] {
			err = ledger.Refusedf("%s changed while you were reading, so nothing was done; look at it again", now.Ref)
		}
	}
	return records, err
}
