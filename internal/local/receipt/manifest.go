package receipt

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/worktree"
)

// A Manifest is the files that a receipt covers.
//
// It is kept as pieces, each known by its hash, and an index of them. A piece
// ends after a path that happens to have a certain checksum, so two manifests of
// one worktree share all pieces but those in which something changed.
type Manifest struct {
	Digest ledger.Hash // of the files' paths and contents
	Count  int
	index  []byte
	pieces map[ledger.Hash][]byte
}

// NewManifest returns the manifest of files, which are in order.
func NewManifest(files []worktree.File) *Manifest {
	m := &Manifest{Count: len(files), index: []byte{}, pieces: map[ledger.Hash][]byte{}}
	digest := sha256.New()
	var piece []byte
	for i, f := range files {
		start := len(piece)
		piece = append(append(append(append(piece, f.Path...), 0), f.Content...), 0)
		digest.Write(piece[start:])
		last := crc32.ChecksumIEEE(piece[start:start+len(f.Path)])%256 == 0 || i == len(files)-1
		if name := secret.Redact(f.Path); name != f.Path { // the hash keeps two such apart
			piece = fmt.Appendf(piece[:start], "%s (%s)\x00%s\x00", name, ledger.Sum([]byte(f.Path)).Short(), f.Content)
		}
		if piece = append(append(piece, f.Raw...), 0); last {
			hash := ledger.Sum(piece)
			m.index, m.pieces[hash], piece = append(append(m.index, hash...), '\n'), piece, nil
		}
	}
	m.index = append(m.index, '\n') // even an empty manifest is something to store
	m.Digest = ledger.Hash(hex.EncodeToString(digest.Sum(nil)))
	return m
}

// Index returns the hash of the piece that lists the others.
func (m *Manifest) Index() ledger.Hash { return ledger.Sum(m.index) }

// Pieces returns all that must be kept of m.
func (m *Manifest) Pieces() [][]byte { return append(slices.Collect(maps.Values(m.pieces)), m.index) }

// Piece returns one of [Manifest.Pieces].
func (m *Manifest) Piece(hash ledger.Hash) ([]byte, error) {
	if piece, ok := m.pieces[hash]; ok {
		return piece, nil
	}
	return m.index, nil
}

// Changed returns the paths at which m differs from an earlier manifest, given
// its index and a way to get its pieces. known is false if one of those is gone.
func (m *Manifest) Changed(earlier ledger.Hash, piece func(ledger.Hash) ([]byte, error)) (paths []string, known bool, err error) {
	index, err := piece(earlier)
	if index == nil {
		return nil, false, err
	}
	then, now := map[string]worktree.File{}, map[string]worktree.File{}
	fresh := maps.Clone(m.pieces)
	for hash := range strings.FieldsSeq(string(index)) {
		if fresh[ledger.Hash(hash)] != nil {
			delete(fresh, ledger.Hash(hash))
			continue
		}
		data, err := piece(ledger.Hash(hash))
		if data == nil {
			return nil, false, err
		}
		readPiece(data, then)
	}
	for _, data := range fresh {
		readPiece(data, now)
	}
	for path, f := range now {
		if old, ok := then[path]; !ok || f.Content != old.Content && f.Raw != old.Content && f.Content != old.Raw {
			paths = append(paths, path)
		}
		delete(then, path)
	}
	return slices.Sorted(slices.Values(slices.AppendSeq(paths, maps.Keys(then)))), true, nil
}

func readPiece(data []byte, into map[string]worktree.File) {
	for fields := range slices.Chunk(strings.Split(string(data), "\x00"), 3) {
		if len(fields) == 3 {
			into[fields[0]] = worktree.File{Path: fields[0], Content: fields[1], Raw: fields[2]}
		}
	}
}
