// Package register keeps a note, in the user's state folder, of each ledger that baton writes outside git.
//
// Such a ledger lies among the project's files, where anybody can put one and git clean can remove it.
// The note shows that it is this user's, and outlasts it. It has a path and hashes, and none of the ledger's text.
package register

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/fileinfo"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Note is of one ledger in one place.
type Note struct {
	File string `json:"-"` // where the note is

	Store string `json:"store"`
	// Folder is the [fileinfo.ID] of the project's folder.
	Folder string `json:"folder"`
	// Since is a time at which that folder was there, and was in no checkout.
	Since time.Time `json:"since"`
	// Key is a hash of the ledger's private key, which a copy shares and nobody else has.
	Key string `json:"key"`
	// Effects has the [ledger.KeyHash] of each effect that may have happened.
	Effects []ledger.Hash `json:"effects"`
}

func folder(env userdirs.Env) string {
	state := userdirs.State(env)
	if state == "" {
		return ""
	}
	return filepath.Join(state, "ledgers")
}

// keyOf returns "" for a store that has no key.
func keyOf(store string) string {
	key, err := os.ReadFile(filepath.Join(store, "key"))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(key))
}

// Save brings the note of a store up to date. The caller has the store's lock, and saw at since that
// it was outside git. With no state folder or no key, it does nothing.
func Save(env userdirs.Env, store string, since time.Time, effects []ledger.Hash) error {
	dir := folder(env)
	n := Note{Store: store, Folder: fileinfo.ID(filepath.Dir(store)), Since: since, Key: keyOf(store), Effects: effects}
	if dir == "" || n.Key == "" {
		return nil
	}
	path := filepath.Join(dir, fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(n.Key+store))))
	old, stored := read(path)
	if old.Key != "" && old.Folder == n.Folder {
		n.Since = old.Since
	}
	data, err := json.Marshal(n, jsontext.AllowInvalidUTF8(true))
	if err != nil || bytes.Equal(data, stored) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// read returns an empty note for one that is absent or damaged.
func read(path string) (Note, []byte) {
	n := Note{File: path}
	data, _ := os.ReadFile(path) // what is not read does not decode
	if err := json.Unmarshal(data, &n); err != nil {
		return Note{}, nil
	}
	return n, data
}

// All returns the user's notes.
func All(env userdirs.Env) (notes []Note) {
	dir := folder(env)
	files, _ := os.ReadDir(dir) // it may be absent
	for _, f := range files {
		n, _ := read(filepath.Join(dir, f.Name()))
		if n.Key != "" && filepath.Ext(f.Name()) == ".json" {
			notes = append(notes, n)
		}
	}
	return notes
}

// IsOf reports whether store holds the noted ledger, or a copy of it.
func (n Note) IsOf(store string) bool { return n.Key == keyOf(store) }

// StoreIn returns where the noted store would be now, if its project is the folder root or lies
// below that. A folder that was made since, at the same path, is another project.
func (n Note) StoreIn(root string) (store string, ok bool) {
	if n.Folder != "" && n.Folder == fileinfo.ID(root) { // it may have been renamed
		return filepath.Join(root, filepath.Base(n.Store)), true
	}
	rel, err := filepath.Rel(root, n.Store)
	return n.Store, err == nil && filepath.IsLocal(rel) && !fileinfo.Created(root).After(n.Since)
}
