// Package signer signs what leaves a clone, and a reviewer's events.
//
// A clone has an Ed25519 key of its own, made on first use. The user may name an
// SSH key to sign envelopes in its place, and only such a key signs as a reviewer.
package signer

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/sys/atomicfile"
)

const keyFile = "key"

// A Signer makes signatures that its [pubkey.Key] verifies.
type Signer interface {
	Public() pubkey.Key
	Sign(ctx context.Context, message []byte) ([]byte, error)
}

// A Key is a clone's own signing key.
type Key struct{ private ed25519.PrivateKey }

// Load returns the key in a store's folder. If there is none it fails with [fs.ErrNotExist].
func Load(dir string) (Key, error) {
	path := filepath.Join(dir, keyFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return Key{}, err
	}
	k, err := Parse(data)
	if err != nil {
		return Key{}, fmt.Errorf("the key in %s is damaged; move it away, and baton makes a new one", path)
	}
	return k, nil
}

// Own is [Load], but makes the key if there is none.
func Own(dir string) (Key, error) {
	k, err := Load(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return k, err
	}
	k, err = create(dir)
	if errors.Is(err, fs.ErrExist) { // another process was first
		return Load(dir)
	}
	return k, err
}

// New returns a new key, which is stored nowhere.
func New() Key {
	_, private, _ := ed25519.GenerateKey(nil) // the system's randomness never fails
	return Key{private}
}

// create makes and stores a new key. If there is one already it fails with [fs.ErrExist].
func create(dir string) (Key, error) {
	k := New()
	if err := storedir.Make(dir); err != nil {
		return k, err
	}
	return k, atomicfile.Create(filepath.Join(dir, keyFile), k.Marshal())
}

// Install makes k the key of a store's folder. A key that was there is kept beside it.
func (k Key) Install(dir string) error {
	if err := keepOther(dir, k); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, keyFile), k.Marshal())
}

// keepOther copies the key of a store's folder to a file named for it, unless it is k or cannot be read.
func keepOther(dir string, k Key) error {
	old, err := Load(dir)
	if err != nil || old.Public() == k.Public() {
		return nil //nolint:nilerr // there is no key to keep
	}
	public := old.private.Public().(ed25519.PublicKey)
	name := fmt.Sprintf("%s.%x", keyFile, []byte(public[:4]))
	return atomicfile.Write(filepath.Join(dir, name), old.Marshal())
}

// Parse is the inverse of [Key.Marshal].
func Parse(data []byte) (Key, error) {
	raw, err := ssh.ParseRawPrivateKey(data)
	private, ok := raw.(*ed25519.PrivateKey)
	if err != nil || !ok {
		return Key{}, errors.New("it is not an Ed25519 key")
	}
	return Key{*private}, nil
}

// Marshal returns the private key in OpenSSH's format.
func (k Key) Marshal() []byte {
	block, _ := ssh.MarshalPrivateKey(k.private, "baton") // it fails only for other types of key
	return pem.EncodeToMemory(block)
}

// Public returns the key's public half.
func (k Key) Public() pubkey.Key {
	key, _ := ssh.NewPublicKey(k.private.Public()) // it fails only for other types of key
	return pubkey.Of(key)
}

// Sign returns a plain Ed25519 signature. It never fails.
func (k Key) Sign(_ context.Context, message []byte) ([]byte, error) {
	return ed25519.Sign(k.private, message), nil
}
