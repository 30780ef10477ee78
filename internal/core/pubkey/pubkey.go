// Package pubkey names public keys and checks signatures. It does no I/O, so the
// fold can use it.
package pubkey

import (
	"bytes"
	"crypto/ed25519"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// A Key is a key's type and its base64, as in "ssh-ed25519 AAAA…".
type Key string

// Of returns key in the form of authorized_keys.
func Of(key ssh.PublicKey) Key {
	return Key(bytes.TrimSpace(ssh.MarshalAuthorizedKey(key)))
}

// Parse reads the first key in the form of authorized_keys.
func Parse(text string) (Key, error) {
	key, err := Key(text).parse()
	if err != nil {
		return "", err
	}
	return Of(key), nil
}

func (p Key) parse() (ssh.PublicKey, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(p))
	return key, err
}

// Fingerprint returns the key's name, as ssh-keygen -l prints it, or "" if p is no key.
func (p Key) Fingerprint() string {
	key, err := p.parse()
	if err != nil {
		return ""
	}
	return ssh.FingerprintSHA256(key)
}

// Verifies reports whether sig is p's signature of message: plain Ed25519, or an
// armoured SSH signature in baton's namespace.
func (p Key) Verifies(message, sig []byte) bool {
	key, err := p.parse()
	if err != nil {
		return false
	}
	if len(sig) != ed25519.SignatureSize {
		return verifiesSSH(key, message, sig)
	}
	if key.Type() != ssh.KeyAlgoED25519 {
		return false
	}
	return key.Verify(message, &ssh.Signature{Format: ssh.KeyAlgoED25519, Blob: sig}) == nil
}

// Namespace keeps baton's SSH signatures from being valid anywhere else.
const Namespace = "baton"

// verifiesSSH accepts a signature in one spelling only, whatever its line length.
// The format has fields that the signature does not cover.
func verifiesSSH(key ssh.PublicKey, message, armoured []byte) bool {
	sig, err := sshsig.Unarmor(armoured)
	if err != nil || sig.Namespace != Namespace || Of(sig.PublicKey) != Of(key) {
		return false
	}
	unwrap := func(b []byte) string { return strings.ReplaceAll(string(b), "\n", "") }
	if unwrap(sshsig.Armor(sig)) != unwrap(armoured) {
		return false
	}
	return sshsig.Verify(bytes.NewReader(message), sig, key, sig.HashAlgorithm, Namespace) == nil
}

// Valid reports whether p is a key in its one spelling, with no comment or options.
func (p Key) Valid() bool {
	parsed, err := Parse(string(p))
	return err == nil && parsed == p
}
