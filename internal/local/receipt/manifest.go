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
	// Unread lists the files whose content is not known. Such a manifest is only for comparing.
	Unread []string
	index  []byte
	pieces map[ledger.Hash][]byte
}

// filesPerPiece is the average number of files in a piece.
const filesPerPiece = 256

// NewManifest returns the manifest of files, which must be sorted by path.
func NewManifest(files []worktree.File) *Manifest {
	m := &Manifest{Count: len(files), pieces: map[ledger.Hash][]byte{}}
	digest := sha256.New()
	var piece, fields []byte
	for i, f := range files {
		fields = appendFields(fields[:0], f.Path, f.Content)
		digest.Write(fields)
		if f.Unread() {
			m.Unread = append(m.Unread, storedPath(f.Path))
		}

		piece = appendFields(piece, storedPath(f.Path), f.Content, f.Raw)
		if crc32.ChecksumIEEE(fields[:len(f.Path)])%filesPerPiece == 0 || i == len(files)-1 {
			m.addPiece(piece)
			piece = nil
		}
	}
	m.index = append(m.index, '\n') // so that the index of no files is not empty, and can be stored
	m.Digest = ledger.Hash(hex.EncodeToString(digest.Sum(nil)))
	return m
}

// appendFields appends each field to buf, with a NUL after it.
func appendFields(buf []byte, fields ...string) []byte {
	for _, field := range fields {
		buf = append(buf, field...)
		buf = append(buf, 0)
	}
	return buf
}

// storedPath redacts a path. A redacted one gets a short hash, so that two paths
// that differ only in a secret stay distinct.
func storedPath(path string) string {
	redacted := secret.Redact(path)
	if redacted == path {
		return path
	}
	return fmt.Sprintf("%s (%s)", redacted, ledger.Sum([]byte(path)).Short())
}

func (m *Manifest) addPiece(piece []byte) {
	hash := ledger.Sum(piece)
	m.pieces[hash] = piece
	m.index = append(m.index, hash...)
	m.index = append(m.index, '\n')
}

// Index returns the hash of the piece that lists the others.
func (m *Manifest) Index() ledger.Hash { return ledger.Sum(m.index) }

// Pieces returns all that must be stored of m: its pieces and its index.
func (m *Manifest) Pieces() [][]byte { return append(slices.Collect(maps.Values(m.pieces)), m.index) }

// Piece returns the one of [Manifest.Pieces] that has the given hash, which must be among them.
func (m *Manifest) Piece(hash ledger.Hash) ([]byte, error) {
	if piece, ok := m.pieces[hash]; ok {
		return piece, nil
	}
	return m.index, nil
}

// A Difference is how a manifest differs from an earlier one.
type Difference struct {
	Known bool     // the earlier one is still stored
	Paths []string // of the files that were added, edited or removed, sorted
	// Unsure says that an unread file was there before too, and so may or may not have been edited.
	Unsure bool
}

// Changed returns the sorted paths at which m differs from an earlier manifest, given the
// hash of that one's index. piece returns a stored piece, or nil if it is gone, and then known is false.
func (m *Manifest) Changed(
	earlier ledger.Hash, piece func(ledger.Hash) ([]byte, error),
) (paths []string, known bool, err error) {
	d, err := m.Compare(earlier, piece)
	return d.Paths, d.Known, err
}

// Compare is [Manifest.Changed] for a manifest that may have unread files.
func (m *Manifest) Compare(earlier ledger.Hash, piece func(ledger.Hash) ([]byte, error)) (Difference, error) {
	index, err := piece(earlier)
	if index == nil {
		return Difference{}, err
	}
	// Only the pieces that the two manifests do not share have to be read.
	before := map[string]worktree.File{}
	unshared := maps.Clone(m.pieces)
	for field := range strings.FieldsSeq(string(index)) {
		hash := ledger.Hash(field)
		if unshared[hash] != nil {
			delete(unshared, hash)
			continue
		}
		data, err := piece(hash)
		if data == nil {
			return Difference{}, err
		}
		readPiece(data, before)
	}
	after := map[string]worktree.File{}
	for _, data := range unshared {
		readPiece(data, after)
	}
	d := Difference{Known: true}
	for _, path := range m.Unread {
		if _, had := before[path]; had {
			d.Unsure = true
			delete(before, path)
			delete(after, path)
		}
	}
	d.Paths = changedPaths(before, after)
	return d, nil
}

// changedPaths returns the sorted paths of the files that were added, edited or removed.
func changedPaths(before, after map[string]worktree.File) []string {
	var paths []string
	for path, f := range after {
		if old, ok := before[path]; !ok || !sameContent(old, f) {
			paths = append(paths, path)
		}
	}
	for path := range before {
		if _, ok := after[path]; !ok {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// sameContent also compares with [worktree.File.Raw], since git's index may hold either form.
func sameContent(a, b worktree.File) bool {
	return a.Content == b.Content || a.Content == b.Raw || a.Raw == b.Content
}

func readPiece(data []byte, into map[string]worktree.File) {
	for fields := range slices.Chunk(strings.Split(string(data), "\x00"), 3) {
		if len(fields) == 3 {
			into[fields[0]] = worktree.File{Path: fields[0], Content: fields[1], Raw: fields[2]}
		}
	}
}
