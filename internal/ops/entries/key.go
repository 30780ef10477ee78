package entries

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Key is the public half of a signing key.
type Key struct {
	Public      string `json:"public"`      // as in authorized_keys
	Fingerprint string `json:"fingerprint"` // as ssh-keygen -l prints it
	// SSH is the key's file, if it is the user's and not the clone's own.
	SSH string `json:"ssh,omitempty"`
}

// CurrentKey returns the key that signs this clone's envelopes. The clone's own is made
// on first use.
func CurrentKey(l *txn.Ledger) (Key, error) {
	s, err := l.SigningKey()
	if err != nil {
		return Key{}, err
	}
	k := Key{Public: string(s.Public()), Fingerprint: s.Public().Fingerprint()}
	if ssh, ok := s.(signer.SSH); ok {
		k.SSH = ssh.Path
	}
	return k, nil
}

// SignWith makes the SSH key in a file sign this clone's envelopes, or the clone's
// own key again if file is "". The key stays where it is, and ssh-keygen uses it.
func SignWith(ctx context.Context, l *txn.Ledger, file string) (Key, error) {
	if err := l.MayCreate(); err != nil {
		return Key{}, err
	}
	if file != "" {
		file = l.Abs(file)
		key, err := signer.OpenSSH(file, l.Env)
		if err != nil {
			return Key{}, err
		}
		if _, err := key.Sign(ctx, []byte("baton tries this key")); err != nil {
			return Key{}, err
		}
	}
	if err := signer.Choose(l.StoreDir, file); err != nil {
		return Key{}, store.Explain(l.StoreDir, err)
	}
	return CurrentKey(l)
}

// CheckSigner returns an error unless fingerprint is that of a key that wanted names.
// Wanted is a fingerprint, a public key or a file of public keys. If it is empty, any
// signer or none will do.
func CheckSigner(l *txn.Ledger, fingerprint, wanted string) error {
	wanted = strings.TrimSpace(wanted)
	if wanted == "" || wanted == fingerprint {
		return nil
	}
	var accepted []string
	for line := range strings.Lines(fileOrText(l, wanted)) {
		if f := pubkey.Key(line).Fingerprint(); f != "" {
			accepted = append(accepted, f)
		}
	}
	switch {
	case slices.Contains(accepted, fingerprint):
		return nil
	case len(accepted) == 0 && !isFingerprint(wanted):
		return ledger.Invalidf("the signer %q is no fingerprint, public key or file of keys; "+
			"ask the sender for what baton key prints", wanted)
	case fingerprint == "":
		return ledger.Refusedf("it is not signed")
	}
	return ledger.Refusedf("it is signed by %s, which is not the signer that you named", fingerprint)
}

func isFingerprint(s string) bool { return strings.HasPrefix(s, "SHA256:") }

// fileOrText returns the contents of the file that s names, or s itself if there is none to read.
func fileOrText(l *txn.Ledger, s string) string {
	data, err := os.ReadFile(l.Abs(s))
	if err != nil {
		return s
	}
	return string(data)
}
