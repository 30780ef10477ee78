package store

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

const witnessFile = "heads"

// A witness is the heads of this clone's logs, by log, kept in a file beside
// the database. A hash chain cannot show that its own tail is missing; this
// can, even when the whole database was swapped for an older copy.
//
// It is written after the commit and is not flushed, so it may be behind or
// absent. It is never ahead of a sound database.
type witness map[string]ledger.Head

func readWitness(dir string) witness {
	w := witness{}
	data, _ := os.ReadFile(filepath.Join(dir, witnessFile))
	for line := range strings.Lines(string(data)) {
		if f := strings.Fields(line); len(f) >= 3 && ledger.Hash(f[2]).Valid() {
			if seq, err := strconv.ParseInt(f[1], 10, 64); err == nil {
				w[f[0]] = ledger.Head{Log: f[0], Seq: seq, Hash: ledger.Hash(f[2])}
			}
		}
	}
	return w
}

func (tx *Tx) saveWitness() {
	if len(tx.witness) == 0 {
		return
	}
	var text []byte
	for _, log := range slices.Sorted(maps.Keys(tx.witness)) {
		text = fmt.Appendln(text, log, tx.witness[log].Seq, tx.witness[log].Hash)
	}
	path := filepath.Join(tx.dir, witnessFile)
	if os.WriteFile(path+".new", text, 0o600) != nil || os.Rename(path+".new", path) != nil {
		_ = os.Remove(path + ".new")
	}
}
