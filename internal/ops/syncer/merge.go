package syncer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/txn"
)

// Merge adds other clones' events. With compare it also returns the texts that one side
// has and the other has redacted, for the caller to erase from the trail.
func Merge(tx *txn.Tx, events []ledger.Event, bodies [][]byte, compare bool) (erased []string, _ error) {
	texts := map[ledger.Hash][]string{}
	for i := 0; i < len(events) && compare; i++ {
		if e := events[i]; e.Op == ledger.OpRedact || e.Op == ledger.OpApprove {
			r, _, err := tx.Store.Record(e.Entry)
			if texts[e.Entry] = r.Entry.DistinctTexts(); err != nil {
				return nil, err
			}
		}
	}
	for i := 0; i < len(bodies) && compare; i++ {
		if e, err := ledger.ParseEntry(bodies[i]); err == nil {
			texts[ledger.Sum(bodies[i])] = e.DistinctTexts()
		}
	}
	if err := tx.Store.Merge(events, bodies...); err != nil {
		return nil, err
	}
	records, err := tx.Store.Lookup(slices.Collect(maps.Keys(texts))...)
	for _, r := range records {
		if r.Status == ledger.Redacted {
			erased = append(erased, texts[r.ID]...)
		}
	}
	return erased, err
}

// takeNews merges verified events that a sync has brought.
func takeNews(tx *txn.Tx, news snapshot.Log) error {
	if len(news.Lines) == 0 {
		return nil
	}
	before, err := tx.Store.Roster()
	if err != nil {
		return err
	}
	erased, err := Merge(tx, news.Events(), news.Bodies(), true)
	if err == nil && len(erased) > 0 {
		err = tx.Store.EraseFromTrail(erased)
	}
	if err != nil {
		return err
	}
	return remarkOn(tx, news, before)
}

// remarkOn tells what a person must know of events that have arrived.
func remarkOn(tx *txn.Tx, news snapshot.Log, before ledger.Roster) error {
	newer, bare := 0, []ledger.Hash(nil)
	for _, line := range news.Lines {
		if line.Newer() {
			newer++
		} else if line.Op == ledger.OpAdd && len(line.Bodies) == 0 {
			bare = append(bare, line.Entry)
		}
	}
	if newer > 0 {
		tx.Note("%s of a newer format arrived, which this baton keeps and cannot read; upgrade it", text.Count(newer, "event"))
	}
	records, err := tx.Store.Lookup(bare...)
	if records = slices.DeleteFunc(records, func(r ledger.Record) bool { return r.Status == ledger.Redacted || r.Entry.Text != "" }); len(records) > 0 {
		tx.Note("%s came without text, such as %s; it returns when a clone that has it syncs", text.Count(len(records), "entry"), records[0].Ref)
	}
	return cmp.Or(err, remarkOnReviewers(tx, news.Events(), before))
}

func remarkOnReviewers(tx *txn.Tx, arrived []ledger.Event, before ledger.Roster) error {
	after, err := tx.Store.Roster()
	if err == nil && !slices.Equal(before.Keys, after.Keys) {
		var names []string
		for _, key := range after.Keys {
			names = append(names, key.Fingerprint())
		}
		tx.Note("the reviewers are now %s", strings.Join(names, ", "))
		arrived, err = tx.Store.Claimed()
	}
	if after.Rivals > before.Rivals {
		tx.Note("more than one list of reviewers was started, and only the earliest counts; check baton review --reviewers with your team")
	}
	unsigned := 0
	for _, e := range arrived {
		if !e.Actor.Person || e.Op == ledger.OpReviewers || after.ByPerson(e) {
			continue
		}
		if unsigned++; e.Op == ledger.OpRedact {
			tx.Note("no reviewer signed the redaction of %s, so clones that have its text keep and share it until one runs baton redact %[1]s", e.Entry.Short())
		}
	}
	if unsigned > 0 {
		tx.Note("no reviewer signed %s by people, which count as an agent's; see baton review", text.Count(unsigned, "event"))
	}
	return err
}
