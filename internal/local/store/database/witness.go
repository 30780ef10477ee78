package database

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// A Witness is the heads of this clone's logs, by log, kept in a file beside
// the database. A hash chain cannot show that its own tail is missing; this
// can, even when the whole database was swapped for an older copy.
//
// It is written after the commit and is not flushed, so it may be behind or
// absent. It is never ahead of a sound database.
type Witness map[string]ledger.Head

// ReadWitness returns the witness in dir, without any line that is damaged. It is never nil.
func ReadWitness(dir string) Witness {
	w := Witness{}
	data, _ := os.ReadFile(filepath.Join(dir, witnessFile)) // it may be absent
	for line := range strings.Lines(string(data)) {
		if head, ok := parseHead(line); ok {
			w[head.Log] = head
		}
	}
	return w
}

// parseHead reads a line of the form "LOG SEQ HASH".
func parseHead(line string) (ledger.Head, bool) {
	fields := strings.Fields(line)
	if len(fields) < 3 {
		return ledger.Head{}, false
	}
	seq, err := strconv.ParseInt(fields[1], 10, 64)
	if err != nil {
		return ledger.Head{}, false
	}
	head := ledger.Head{Log: fields[0], Seq: seq, Hash: ledger.Hash(fields[2])}
	return head, head.Hash.Valid()
}

// save reports no failure, since the witness is allowed to be behind.
func (w Witness) save(dir string) {
	if len(w) == 0 {
		return
	}
	var text []byte
	for _, log := range slices.Sorted(maps.Keys(w)) {
		text = fmt.Appendln(text, log, w[log].Seq, w[log].Hash)
	}
	path := filepath.Join(dir, witnessFile)
	temp := path + ".new"
	if err := os.WriteFile(temp, text, 0o600); err != nil {
		_ = os.Remove(temp)
		return
	}
	if err := os.Rename(temp, path); err != nil {
		_ = os.Remove(temp)
	}
}
