package ledger

import (
	"cmp"
	"fmt"
	"time"

	"github.com/baton/baton/internal/core/pubkey"
)

// A Head is the newest event of a log. Seq is 0 while the log is empty.
type Head struct {
	Log  string
	Seq  int64
	Hash Hash
}

// A SignedHead is a key's signed statement that a log had reached an event.
type SignedHead struct {
	Head
	Key pubkey.Key
	Sig []byte
}

// Statement returns the bytes that a key signs to say that the log reached h.
func (h Head) Statement() []byte {
	return fmt.Appendf(nil, "baton head v1\n%s\n%d\n%s\n", h.Log, h.Seq, h.Hash)
}

// Place returns e as the next event of the log, at the given Lamport clock. It is
// then ready to be signed, and has no hash yet.
func (h *Head) Place(e Event, clock int64) Event {
	version := cmp.Or(e.Version, e.earliestVersion())
	e.Position = Position{Version: version, Log: h.Log, Seq: h.Seq + 1, Prev: h.Hash, Clock: clock}
	e.Time = e.Time.UTC().Truncate(time.Millisecond)
	return e
}

// Append places e, gives it its stored form, and moves h to it.
func (h *Head) Append(e Event, clock int64) Event {
	e = h.Place(e, clock)
	e.Data = canonical(e)
	e.Hash = Sum(e.Data)
	h.Seq = e.Seq
	h.Hash = e.Hash
	return e
}
