package backup

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"filippo.io/age/armor"
	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/core/ledger"
)

// A Lock lists the recipients who can read an encrypted backup. An empty one encrypts nothing.
type Lock []age.Recipient

// NewLock returns the lock for public keys of age or SSH, or else for a passphrase.
func NewLock(recipients []string, passphrase string) (Lock, error) {
	var lock Lock
	for _, text := range recipients {
		if sshKey, err := agessh.ParseRecipient(text); err == nil {
			lock = append(lock, sshKey)
			continue
		}
		parsed, err := age.ParseRecipients(strings.NewReader(text))
		if err != nil {
			return nil, ledger.Invalidf("a recipient is not a public key like age1… or ssh-ed25519 AAAA…")
		}
		lock = append(lock, parsed...)
	}
	if len(lock) > 0 || passphrase == "" {
		return lock, nil
	}
	r, err := age.NewScryptRecipient(passphrase)
	return Lock{r}, err
}

type unsealed struct{ io.Writer }

func (unsealed) Close() error { return nil }

func (l Lock) seal(w io.Writer) (io.WriteCloser, error) {
	if len(l) == 0 {
		return unsealed{w}, nil
	}
	return age.Encrypt(w, l...)
}

// An Unlock is the means to read an encrypted backup.
type Unlock struct {
	Identity []byte // a private key of age or SSH
	// Passphrase asks for the passphrase of the file, or of an SSH key.
	Passphrase func() (string, error)
}

func (u Unlock) identities(byPassphrase bool) ([]age.Identity, error) {
	if byPassphrase {
		passphrase, err := u.Passphrase()
		if err != nil {
			return nil, err
		}
		id, err := age.NewScryptIdentity(passphrase)
		return []age.Identity{id}, err
	}
	if len(u.Identity) == 0 {
		return nil, ledger.Refusedf("it is encrypted to a public key; give the private key with --identity FILE")
	}
	if id, err := u.sshIdentity(); err == nil {
		return []age.Identity{id}, nil
	}
	ids, err := age.ParseIdentities(bytes.NewReader(u.Identity))
	if err != nil {
		return nil, ledger.Invalidf("the identity is not a private key of age or SSH")
	}
	return ids, nil
}

// sshIdentity reads the identity as an SSH key. The passphrase of a locked one is asked for
// only when the key is needed.
func (u Unlock) sshIdentity() (age.Identity, error) {
	id, err := agessh.ParseIdentity(u.Identity)
	locked, ok := errors.AsType[*ssh.PassphraseMissingError](err)
	if !ok || locked.PublicKey == nil {
		return id, err
	}
	return agessh.NewEncryptedSSHIdentity(locked.PublicKey, u.Identity, func() ([]byte, error) {
		passphrase, err := u.Passphrase()
		return []byte(passphrase), err
	})
}

const ageMagic = "age-encryption.org/"

func encrypted(start []byte) bool {
	return bytes.HasPrefix(start, []byte(ageMagic)) || bytes.HasPrefix(start, []byte(armor.Header))
}

// unseal returns the plain text of a file, which need not be encrypted.
func unseal(r io.Reader, u Unlock) (io.Reader, error) {
	in := bufio.NewReader(r)
	start, _ := in.Peek(64) // a fault shows again at the next read
	switch {
	case !encrypted(start):
		return in, nil
	case bytes.HasPrefix(start, []byte(armor.Header)):
		return unseal(armor.NewReader(in), u)
	}
	ids, err := u.identities(bytes.Contains(start, []byte("\n-> scrypt ")))
	if err != nil {
		return nil, err
	}
	plain, err := age.Decrypt(in, ids...)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, ledger.Refusedf("the passphrase or the identity is not the one that it was encrypted for")
	}
	return plain, err
}
