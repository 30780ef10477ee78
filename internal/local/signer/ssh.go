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
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/batchfile"
)

// choiceFile holds the path of the SSH key that signs a store's envelopes.
const choiceFile = "ssh-key"

// An SSH is a key of the user's. It signs through ssh-keygen, so passphrases,
// agents and hardware keys work as they do for git.
type SSH struct {
	Path   string
	env    []string
	public pubkey.Key
}

// OpenSSH returns the key at path, which may be the file of its private or its public half.
func OpenSSH(path string, env []string) (SSH, error) {
	k := SSH{Path: path, env: env}
	data, err := os.ReadFile(path)
	if err != nil {
		return k, fmt.Errorf("cannot read the SSH key: %w", err)
	}
	k.public, err = publicHalf(path, data)
	if err != nil {
		return k, fmt.Errorf("%s is not an SSH key; name a file like ~/.ssh/id_ed25519", path)
	}
	return k, nil
}

// publicHalf returns the public key for the file at path, which holds data. It needs no passphrase.
func publicHalf(path string, data []byte) (pubkey.Key, error) {
	private, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return pubkey.Of(private.PublicKey()), nil
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return pubkey.Of(locked.PublicKey), nil
	}
	// The file is a public key, or a private one that only ssh-keygen can read.
	beside, _ := os.ReadFile(path + ".pub")
	return pubkey.Parse(string(data) + "\n" + string(beside))
}

// Choose makes the key at path sign a store's envelopes, or the store's own if path is "".
func Choose(dir, path string) error {
	if err := storedir.Make(dir); err != nil {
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
	cmd.Env = k.env
	cmd.Stdin = bytes.NewReader(message)
	cmd.Stderr = &stderr
	failure := func(why string) error {
		return fmt.Errorf("ssh-keygen cannot sign with %s: %s; load the key with ssh-add, or use baton key --own",
			k.Path, cmp.Or(strings.TrimSpace(stderr.String()), why))
	}
	batchfile.Adapt(cmd)
	sig, err := cmd.Output()
	if err != nil {
		return nil, failure(err.Error())
	}
	if !k.public.Verifies(message, sig) {
		return nil, failure("the signature is not that of its public key")
	}
	return sig, nil
}
