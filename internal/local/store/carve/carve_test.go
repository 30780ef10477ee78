package carve

import (
	"bytes"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
)

func FuzzCarve(f *testing.F) {
	row := append([]byte{4, 0x81, 0x0d, 13 + 2*4}, ledger.Sum([]byte("body"))+"body"...)
	f.Add(append([]byte{tableLeaf, 0, 0, 0, 1, 0, 0, 0, 0, 10, byte(len(row)), 1}, row...))
	f.Add([]byte{tableLeaf, 0, 0, 0xff, 0xff, 0, 0, 0, 0, 10, 0xbf, 0x7f, 1})
	f.Fuzz(func(t *testing.T, page []byte) {
		file := append(append(make([]byte, pageSize), page...), make([]byte, pageSize)...)
		carve(bytes.NewReader(file), int64(len(file)), func(data []byte) {
			if !bytes.Contains(file, []byte(ledger.Sum(data))) {
				t.Errorf("%q was taken without its hash", data)
			}
		})
	})
}

func FuzzOverlay(f *testing.F) {
	commit := append(make([]byte, 32), 0, 0, 0, 2, 0, 0, 0, 2)
	f.Add(append(commit, make([]byte, 16+pageSize)...))
	f.Fuzz(func(t *testing.T, wal []byte) {
		o, size := overlaid(bytes.NewReader(nil), bytes.NewReader(wal))
		if (size > 0) != (len(o.frames) > 0) || len(o.frames) > len(wal)/pageSize+1 {
			t.Errorf("%d bytes give %d frames, and a size of %d", len(wal), len(o.frames), size)
		}
		carve(o, min(size, 16*pageSize), func([]byte) {})
	})
}
