package snapshot

import (
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
)

// A Batch is events of any logs as they travel to and from a server. Each comes after the
// one before it in its log, here or in an earlier batch.
type Batch struct {
	Events []BatchEvent `json:"events"`
	Heads  []BatchHead  `json:"heads"`
}

// A BatchEvent is an event with its bodies. Their JSON is held in strings, so that no
// encoder can reformat the bytes that were hashed.
type BatchEvent struct {
	Event  string   `json:"event"`
	Bodies []string `json:"bodies,omitempty"`
}

// A BatchHead is a [ledger.SignedHead].
type BatchHead struct {
	Log  string      `json:"log"`
	Seq  int64       `json:"seq"`
	Hash ledger.Hash `json:"hash"`
	Key  pubkey.Key  `json:"key"`
	Sig  []byte      `json:"sig"`
}

// BatchOf returns the batch of some lines and heads.
func BatchOf(lines []Line, heads []ledger.SignedHead) (b Batch) {
	for _, line := range lines {
		e := BatchEvent{Event: string(line.Data)}
		for _, body := range line.Bodies {
			e.Bodies = append(e.Bodies, string(body))
		}
		b.Events = append(b.Events, e)
	}
	for _, h := range heads {
		b.Heads = append(b.Heads, BatchHead{h.Log, h.Seq, h.Hash, h.Key, h.Sig})
	}
	return b
}

// Parts returns the part of each log that b has events of, by id, and still to be verified.
// It leaves out the heads of other events.
func (b Batch) Parts() ([]Log, error) {
	var lines []Line
	for i, raw := range b.Events {
		e, err := ledger.ParseEvent([]byte(raw.Event))
		if err != nil { // err may quote the event, so it is left out
			return nil, fmt.Errorf("event %d of the batch is not valid", i+1)
		}
		line := Line{Event: e}
		for _, body := range raw.Bodies {
			line.Bodies = append(line.Bodies, []byte(body))
		}
		lines = append(lines, line)
	}
	var heads []ledger.SignedHead
	for _, h := range b.Heads {
		head := ledger.Head{Log: h.Log, Seq: h.Seq, Hash: h.Hash}
		heads = append(heads, ledger.SignedHead{Head: head, Key: h.Key, Sig: h.Sig})
	}
	return Split(lines, heads), nil
}

// Split sorts lines into their logs, each with those of heads that sign its tips.
func Split(lines []Line, heads []ledger.SignedHead) (logs []Log) {
	byLog := map[string][]Line{}
	for _, line := range lines {
		byLog[line.Log] = append(byLog[line.Log], line)
	}
	for _, id := range slices.Sorted(maps.Keys(byLog)) {
		logs = append(logs, Log{ID: id, Lines: byLog[id], Heads: heads}.normalized())
	}
	return logs
}

// After returns, in no order, the lines of l that a side which has reached tips lacks.
func (l Log) After(tips []ledger.Hash) []Line {
	lines := l.byHash()
	for _, at := range tips {
		for line, ok := lines[at]; ok; line, ok = lines[line.Prev] {
			delete(lines, line.Hash)
		}
	}
	return slices.Collect(maps.Values(lines))
}

// A Claim asks a server to take a batch only if the sender has seen all that is known of an
// effect's key. The sender's check of that key then holds for every clone.
type Claim struct {
	Key ledger.Hash `json:"key"`
	// Seen is the SHA-256 of the sorted hashes of all events of the key's attempts, one to a line.
	Seen ledger.Hash `json:"seen"`
}

// A Push is a batch on its way to a server.
type Push struct {
	Batch
	Claim *Claim `json:"claim,omitempty"`
}

// Pushed answers a [Push].
type Pushed struct {
	Added    int       `json:"added"`
	SetAside []Refusal `json:"set_aside"`
}

// A Refusal says why a server did not take the part of a log.
type Refusal struct {
	Log    string `json:"log"`
	Reason string `json:"reason"`
}

// A Pull is a page of a server's events. Cursor is where the next starts, now or later.
type Pull struct {
	Batch
	Cursor string `json:"cursor"`
	More   bool   `json:"more"`
}
