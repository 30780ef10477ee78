// Package catalog has what baton keeps of a user's projects outside of them.
//
// Each project may have a [Card] in the user's data folder, which says where it is and what was erased in it.
// A project with no ledger may also have a store in the user's cache folder, which holds nothing that
// cannot be read again from transcripts.
package catalog

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/fileinfo"
	"github.com/baton/baton/internal/sys/filelock"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Card is of one project. It outlasts the project's cache, its ledger and its folder. Its JSON is stored.
type Card struct {
	// Root is the top of the project's main worktree, or [Everywhere].
	Root string `json:"root"`
	// Folder is the [fileinfo.ID] of the first folder that was there, by which it is known after a move.
	Folder string `json:"folder,omitempty"`
	// Excluded is the folders that the project's own settings kept out of searches, when they were last read.
	Excluded []string `json:"excluded,omitempty"`
	Erased   Erasures `json:"erased,omitzero"`
}

// Everywhere is the Root of the card that holds for all projects, also those that are yet to begin.
const Everywhere = ""

// RootOf returns the [Card.Root] of the project that tree belongs to.
func RootOf(tree worktree.Worktree) string {
	if main := tree.MainRoot(); main != "" {
		return main
	}
	return tree.Root
}

// IsOf reports whether c is of the project that tree belongs to, or of a folder that is now part of it.
// So is that of a folder above it, whose sessions may have worked in it.
func (c Card) IsOf(tree worktree.Worktree) bool {
	if c.Root == Everywhere {
		return true
	}
	root := RootOf(tree)
	rel, _ := filepath.Rel(c.Root, root) // it is "" if there is no way down
	return filepath.IsLocal(rel) || tree.Owns(c.Root) || c.Folder != "" && c.Folder == fileinfo.ID(root)
}

// A Catalog is one user's. That of a user who has no home is empty, and cannot be written.
type Catalog struct{ cards, caches string }

// Of returns the catalog of the user whose environment is given.
func Of(env userdirs.Env) Catalog {
	data, cache := userdirs.Data(env), userdirs.Cache(env)
	if data == "" || cache == "" {
		return Catalog{}
	}
	// On Windows the two are one folder.
	return Catalog{cards: filepath.Join(data, "projects"), caches: filepath.Join(cache, "history")}
}

// ErrNoHome is the error of a write to the catalog of a user who has no home.
var ErrNoHome = errors.New("there is no home folder; set HOME")

func nameOf(path string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))) }

func (c Catalog) pathOf(root string) string { return filepath.Join(c.cards, nameOf(root)+".json") }

// Cards returns the cards that can be read, and an error if there are others.
func (c Catalog) Cards() (cards []Card, err error) {
	files, err := os.ReadDir(c.cards)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		if filepath.Ext(f.Name()) != ".json" {
			continue
		}
		card, _, fault := read(filepath.Join(c.cards, f.Name()))
		if fault == nil {
			cards = append(cards, card)
		}
		err = errors.Join(err, fault)
	}
	return cards, err
}

func read(path string) (card Card, data []byte, err error) {
	data, err = os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &card, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return Card{}, nil, fmt.Errorf("cannot read %s, which may say what was erased in a project: %w; "+
			"restore it, or delete it and erase that again", path, err)
	}
	return card, data, nil
}

// Has reports whether there is a card for root, or could never be one.
func (c Catalog) Has(root string) bool { return c.cards == "" || !worktree.Gone(c.pathOf(root)) }

// ErasedFor returns what any card has erased for the project that tree belongs to. A card that cannot be read
// must not stop every project, so it is left out. A search of all projects reports it.
func (c Catalog) ErasedFor(tree worktree.Worktree) (all Erasures) {
	cards, _ := c.Cards()
	for _, card := range cards {
		if !card.Erased.IsEmpty() && card.IsOf(tree) {
			all = all.With(card.Erased)
		}
	}
	return all
}

// ReplacedAt returns when a project's folder was made, if its card is of an earlier folder with that path.
// It returns zero for a clone or a copy, which may be of the same project: that has commits from before then.
func (c Catalog) ReplacedAt(ctx context.Context, tree worktree.Worktree) time.Time {
	root := RootOf(tree)
	if c.cards == "" || !tree.InGit() {
		return time.Time{}
	}
	card, _, err := read(c.pathOf(root))
	if err != nil || card.Folder == "" || card.Folder == fileinfo.ID(root) {
		return time.Time{}
	}
	made := fileinfo.Created(root)
	if tree.MayHaveCommitBefore(ctx, made) {
		return time.Time{}
	}
	return made
}

// Renamed returns the path of c's folder if that was renamed within its parent, and else "".
func (c Card) Renamed() string {
	if c.Folder == "" || c.Folder == fileinfo.ID(c.Root) {
		return ""
	}
	parent := filepath.Dir(c.Root)
	siblings, _ := os.ReadDir(parent) // it may be gone too
	for _, sibling := range siblings {
		path := filepath.Join(parent, sibling.Name())
		if sibling.IsDir() && fileinfo.ID(path) == c.Folder {
			return path
		}
	}
	return ""
}

// Add gives the project at root a card, unless it has one. It needs no lock.
func (c Catalog) Add(root string) error {
	data, err := encode(Card{Root: root, Folder: fileinfo.ID(root)})
	if err != nil {
		return err
	}
	if err := c.makeFolder(); err != nil {
		return err
	}
	if err := atomicfile.Create(c.pathOf(root), data); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Change changes the card of the project at root, or makes one. The caller must hold [Catalog.Lock].
func (c Catalog) Change(root string, change func(*Card)) error {
	card, before, err := read(c.pathOf(root))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	card.Root = root
	card.Folder = cmp.Or(card.Folder, fileinfo.ID(root))
	change(&card)
	data, err := encode(card)
	if err != nil || bytes.Equal(data, before) {
		return err
	}
	return atomicfile.Write(c.pathOf(root), data)
}

func encode(card Card) ([]byte, error) { return json.Marshal(card, jsontext.AllowInvalidUTF8(true)) }

func (c Catalog) makeFolder() error {
	if c.cards == "" {
		return ErrNoHome
	}
	return os.MkdirAll(c.cards, 0o700)
}

// Lock makes those who change cards or fill caches take turns. So no cache is filled by a
// list of erasures that has grown meanwhile.
func (c Catalog) Lock(ctx context.Context) (unlock func(), err error) {
	if err := c.makeFolder(); err != nil {
		return nil, err
	}
	return filelock.Lock(ctx, filepath.Join(c.cards, "lock"))
}

// CacheOf returns the folder of the store that stands in for the ledger of tree, or "" if there is no home.
func (c Catalog) CacheOf(tree worktree.Worktree) string {
	if c.caches == "" {
		return ""
	}
	return filepath.Join(c.caches, nameOf(tree.Store))
}

// Caches returns the folders of all such stores that there are.
func (c Catalog) Caches() (dirs []string, err error) {
	files, err := os.ReadDir(c.caches)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		dirs = append(dirs, filepath.Join(c.caches, f.Name()))
	}
	return dirs, err
}
