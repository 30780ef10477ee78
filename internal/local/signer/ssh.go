package signer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/sys/atomicfile"
)

const choiceFile = "ssh-key"

// An SSH is a key of the user's. It signs through ssh-keygen, so passphrases,
// agents and hardware keys work as they do for git.
type SSH struct {
	Path   string
	env    []string
	public pubkey.Key
}

// OpenSSH returns the key at path, which may name either half.
func OpenSSH(path string, env []string) (SSH, error) {
	k := SSH{Path: path, env: env}
	data, err := os.ReadFile(path)
	if err != nil {
		return k, fmt.Errorf("cannot read the SSH key: %w", err)
	}
	private, err := ssh.ParsePrivateKey(data)
	if err == nil {
		k.public = pubkey.Of(private.PublicKey())
		return k, nil
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		k.public = pubkey.Of(locked.PublicKey)
		return k, nil
	}
	beside, _ := os.ReadFile(path + ".pub")
	if k.public, err = pubkey.Parse(string(data) + "\n" + string(beside)); err != nil {
		return k, fmt.Errorf("%s is not an SSH key; name a file like ~/.ssh/id_ed25519", path)
	}
	return k, nil
}

// Choose makes the key at path sign a store's envelopes, or the store's own if path is "".
func Choose(dir, path string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, choiceFile), []byte(path))
}

// Chosen returns the key that signs a store's envelopes.
func Chosen(dir string, env []string) (Signer, error) {
	path, err := os.ReadFile(filepath.Join(dir, choiceFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(path) == 0 {
		return Own(dir)
	}
	k, err := OpenSSH(string(path), env)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with baton key --ssh FILE, or baton key --own", err)
	}
	return k, nil
}

// Public returns the key's public half.
func (k SSH) Public() pubkey.Key { return k.public }

// Sign returns an armoured SSH signature.
func (k SSH) Sign(ctx context.Context, message []byte) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "ssh-keygen", "-q", "-Y", "sign", "-n", pubkey.Namespace, "-f", k.Path)
	cmd.Env, cmd.Stdin, cmd.Stderr = k.env, bytes.NewReader(message), &stderr
	sig, err := cmd.Output()
	if err == nil && !k.public.Verifies(message, sig) {
		err = errors.New("the signature is not that of its public key")
	}
	if err != nil {
		return nil, fmt.Errorf("ssh-keygen cannot sign with %s: %s; load the key with ssh-add, or use baton key --own",
			k.Path, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return sig, nil
}
