package replica

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

// A place is how far a cache or a clone has read a project: how many events, their digest,
// and which bodies had come late. See [hub.State].
type place struct {
	Seq   int64       `json:"-"` // a cache counts its events
	Chain ledger.Hash `json:"chain"`
	Late  ledger.Hash `json:"late"`
}

// placeKey is the key of a cache's place in its local state.
const placeKey = "hub place"

func endOf(s hub.State) place { return place{Seq: s.End.Seq, Chain: s.Chain, Late: s.Late} }

// placeAfter returns the place after a page, given which bodies had come late before it was read.
func placeAfter(page hub.Page, late ledger.Hash) place {
	return place{Seq: page.End.Seq, Chain: page.Chain, Late: late}
}

// missed reports whether bodies of the events before p may have come since they were read.
func (p place) missed(late ledger.Hash) bool { return p.Seq > 0 && p.Late != late }

// placeOf returns the place of a cache.
func placeOf(tx *store.Tx) (place, error) {
	var at place
	cursor, err := tx.Cursor()
	if err != nil || cursor.Seq == 0 {
		return at, err
	}
	err = tx.LocalState(placeKey, &at)
	at.Seq = cursor.Seq
	return at, err
}

// cursor returns p as a clone keeps it.
func (p place) cursor() string {
	return strings.TrimSuffix(fmt.Sprintf("%d-%s-%s", p.Seq, p.Chain, p.Late), "-")
}

// parseCursor is the inverse of [place.cursor]. "" is the start.
func parseCursor(cursor string) (place, error) {
	if cursor == "" {
		return place{}, nil
	}
	count, digests, _ := strings.Cut(cursor, "-")
	chain, late, _ := strings.Cut(digests, "-")
	seq, err := strconv.ParseInt(count, 10, 64)
	at := place{Seq: seq, Chain: ledger.Hash(chain), Late: ledger.Hash(late)}
	if err != nil || seq < 1 || !at.Chain.Valid() {
		return place{}, ledger.Invalidf("after is not the cursor of an earlier page; start again without it")
	}
	return at, nil
}
