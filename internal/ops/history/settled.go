package history

import (
	"encoding/binary"
	"hash/fnv"
	"time"
)

// digests is a list of files in the states in which they were read, as 8 bytes for each. Most may be other
// projects' transcripts, whose paths have no place in this ledger.
type digests []byte

func digestOf(path string, size int64, modified time.Time) uint64 {
	sum := fnv.New64a()
	data := binary.BigEndian.AppendUint64([]byte(path), uint64(size))
	sum.Write(binary.BigEndian.AppendUint64(data, uint64(modified.UnixNano())))
	return sum.Sum64()
}

func (d *digests) add(digest uint64) { *d = binary.BigEndian.AppendUint64(*d, digest) }

func (d digests) set() map[uint64]bool {
	set := make(map[uint64]bool, len(d)/8)
	for ; len(d) >= 8; d = d[8:] {
		set[binary.BigEndian.Uint64(d)] = true
	}
	return set
}
