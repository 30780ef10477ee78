package receipt_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/worktree"
)

// A tree is the content of files, by path.
type tree map[string]string

func bigTree(files int) tree {
	t := tree{}
	for i := range files {
		t[fmt.Sprintf("src/%04d.go", i)] = "first"
	}
	return t
}

func (t tree) manifest() *receipt.Manifest {
	var files []worktree.File
	for _, path := range slices.Sorted(maps.Keys(t)) {
		files = append(files, worktree.File{Path: path, Content: t[path]})
	}
	return receipt.NewManifest(files)
}

// A pieceStore keeps a manifest's pieces by their hashes, as a ledger does.
type pieceStore map[ledger.Hash][]byte

func stored(m *receipt.Manifest) pieceStore {
	s := pieceStore{}
	for _, piece := range m.Pieces() {
		s[ledger.Sum(piece)] = piece
	}
	return s
}

func (s pieceStore) get(hash ledger.Hash) ([]byte, error) { return s[hash], nil }

func changed(t *testing.T, before, after *receipt.Manifest) []string {
	t.Helper()
	paths, known, err := after.Changed(before.Index(), stored(before).get)
	if !known || err != nil {
		t.Fatalf("known is %v, and the error %v", known, err)
	}
	return paths
}

// Ledgers hold these bytes, so they must not change.
func TestTheStoredFormOfAManifest(t *testing.T) {
	m := receipt.NewManifest([]worktree.File{{Path: "a", Content: "1"}, {Path: "b", Content: "2", Raw: "3"}})
	piece := []byte("a\x001\x00\x00b\x002\x003\x00")
	index := []byte(ledger.Sum(piece) + "\n\n")
	if got := m.Pieces(); !slices.EqualFunc(got, [][]byte{piece, index}, bytes.Equal) {
		t.Errorf("the pieces are %q", got)
	}
	if m.Count != 2 || m.Index() != ledger.Sum(index) || m.Digest != ledger.Sum([]byte("a\x001\x00b\x002\x00")) {
		t.Errorf("got %+v", m)
	}
}

func TestChangedFindsExactlyWhatWasAddedEditedOrRemoved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 10, 300, 1000, 3000} {
		before := bigTree(size)
		after := maps.Clone(before)
		if got := changed(t, before.manifest(), after.manifest()); len(got) > 0 {
			t.Errorf("among %d equal files it finds %q", size, got)
		}

		want := map[string]bool{}
		for range 1 + size/20 {
			path := fmt.Sprintf("src/%04d.go", random.IntN(size*5/4+1))
			after[path] = "second"
			if before[path] != "" && random.IntN(2) == 0 {
				delete(after, path)
			}
			want[path] = true
		}
		got := changed(t, before.manifest(), after.manifest())
		if !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Errorf("among %d files it finds %q, want %v", size, got, want)
		}
		if before.manifest().Digest == after.manifest().Digest {
			t.Errorf("among %d files the digest shows no change", size)
		}
	}
}

func TestANewFileLeavesMostPiecesShared(t *testing.T) {
	files := bigTree(3000)
	before := stored(files.manifest())
	files["src/0000a.go"] = "new"
	after := stored(files.manifest())
	total := len(after)
	maps.DeleteFunc(after, func(hash ledger.Hash, _ []byte) bool { return before[hash] != nil })
	if total < 6 || len(after) > 3 { // the index, and one piece that the new file may have split
		t.Errorf("%d of %d pieces are new", len(after), total)
	}
}

func TestChangesAreUnknownWithoutTheEarlierPieces(t *testing.T) {
	before := tree{"a": "1"}.manifest()
	after := tree{"a": "2"}.manifest()
	for gone := range stored(before) {
		store := stored(before)
		delete(store, gone)
		if paths, known, err := after.Changed(before.Index(), store.get); paths != nil || known || err != nil {
			t.Errorf("without a piece it gives %q, %v, %v", paths, known, err)
		}
	}
	broken := errors.New("the disk failed")
	_, known, err := after.Changed(before.Index(), func(ledger.Hash) ([]byte, error) { return nil, broken })
	if known || !errors.Is(err, broken) {
		t.Errorf("with a store that fails it gives %v, %v", known, err)
	}
}

func TestAFileIsTheSameInItsRawAndItsFilteredForm(t *testing.T) {
	committed := tree{"a.bat": "with CR LF"}.manifest()
	read := receipt.NewManifest([]worktree.File{{Path: "a.bat", Content: "with LF", Raw: "with CR LF"}})
	if got := slices.Concat(changed(t, committed, read), changed(t, read, committed)); len(got) > 0 {
		t.Errorf("it finds %q", got)
	}
}

func TestPathsAreStoredWithoutSecretsAndStayDistinct(t *testing.T) {
	first, second := "keys/"+token, "keys/"+strings.Replace(token, "Zq8", "Ab1", 1)
	before := tree{first: "1", second: "1"}.manifest()
	if all := bytes.Join(before.Pieces(), nil); bytes.Contains(all, []byte(token[8:])) {
		t.Errorf("the pieces are %q", all)
	}
	got := changed(t, before, tree{first: "2", second: "2"}.manifest())
	if len(got) != 2 || !strings.HasPrefix(got[0], "keys/[redacted] (") {
		t.Errorf("it finds %q", got)
	}
}

func TestCover(t *testing.T) {
	before := tree{"a": "1", "b\nc": "1"}.manifest()
	for name, c := range map[string]struct {
		before, after *receipt.Manifest
		files         ledger.Hash
		changed       []string
	}{
		"no change":     {before, before, before.Digest, nil},
		"an edit":       {before, tree{"a": "1", "b\nc": "2"}.manifest(), before.Digest, []string{"b c"}},
		"no first scan": {nil, before, "", nil},
		"no last scan":  {before, nil, "", nil},
	} {
		var run ledger.Run
		receipt.Cover(&run, c.before, c.after)
		if run.Files != c.files || !slices.Equal(run.Changed, c.changed) {
			t.Errorf("with %s it notes %q and %q", name, run.Files, run.Changed)
		}
	}

	var run ledger.Run
	receipt.Cover(&run, before, bigTree(50).manifest())
	if len(run.Changed) != 8 {
		t.Errorf("of many changes it notes %q", run.Changed)
	}
}
