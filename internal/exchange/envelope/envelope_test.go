package envelope_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/signer"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var task = ledger.Entry{Kind: ledger.Task, Scope: ledger.Project, Text: "slow-orders", Nonce: ledger.Derive("vector")}

func least() envelope.Contents {
	return envelope.Contents{Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Task: task.ID(), Items: []envelope.Item{envelope.NewItem(task)}}
}

func parts(file []byte) (e dsse.Envelope) {
	must(0, json.Unmarshal(file, &e))
	return e
}

func sshKey(t *testing.T, kind string) signer.SSH {
	path, env := filepath.Join(t.TempDir(), "id"), []string{"HOME=" + t.TempDir()}
	if _, err := exec.LookPath("ssh-keygen"); err != nil && os.Getenv("CI") == "" {
		t.Skip("ssh-keygen is not installed")
	}
	must(exec.Command("ssh-keygen", "-q", "-t", kind, "-N", "", "-C", "", "-f", path).Output())
	return must(signer.OpenSSH(path, env))
}

func TestAnIndependentLibraryAcceptsTheClonesSignature(t *testing.T) {
	key := must(signer.Own(t.TempDir()))
	e := parts(must(envelope.Seal(t.Context(), least(), key)))
	public, _, _, _, _ := ssh.ParseAuthorizedKey([]byte(key.Public()))
	raw := public.(ssh.CryptoPublicKey).CryptoPublicKey().(ed25519.PublicKey)
	verifier := must(signerverifier.NewED25519SignerVerifierFromSSLibKey(&signerverifier.SSLibKey{KeyVal: signerverifier.KeyVal{Public: hex.EncodeToString(raw)}}))
	if _, err := must(dsse.NewEnvelopeVerifier(verifier)).Verify(context.Background(), &e); err != nil {
		t.Error(err)
	}
}

func TestSSHKeygenAcceptsAnSSHSignature(t *testing.T) {
	for _, kind := range []string{"ed25519", "ecdsa", "rsa"} {
		key := sshKey(t, kind)
		file := must(envelope.Seal(t.Context(), least(), key))
		e, dir := parts(file), t.TempDir()
		must(0, os.WriteFile(filepath.Join(dir, "sig"), must(base64.StdEncoding.DecodeString(e.Signatures[0].Sig)), 0o600))
		must(0, os.WriteFile(filepath.Join(dir, "allowed"), []byte("sender "+key.Public()), 0o600))
		cmd := exec.Command("ssh-keygen", "-Y", "verify", "-n", "baton", "-f", "allowed", "-I", "sender", "-s", "sig")
		cmd.Dir, cmd.Stdin = dir, bytes.NewReader(dsse.PAE(e.PayloadType, must(e.DecodeB64Payload())))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", kind, err, out)
		}
		if c, _, err := envelope.Open(file); err != nil || c.Signer != key.Public() {
			t.Errorf("%s: signer %s, error %v", kind, c.Signer, err)
		}
	}
}

// Each bit is flipped in the decoded payload and signature, and in their base64.
func TestAnyFlippedBitIsRefused(t *testing.T) {
	longtest.Only(t)
	for _, key := range []signer.Signer{must(signer.Own(t.TempDir())), sshKey(t, "ed25519")} {
		e := parts(must(envelope.Seal(t.Context(), least(), key)))
		for _, field := range []*string{&e.Payload, &e.Signatures[0].Sig} {
			sound := *field
			for form, encode := range map[string]func([]byte) string{
				sound: func(b []byte) string { return string(b) }, string(must(base64.StdEncoding.DecodeString(sound))): base64.StdEncoding.EncodeToString,
			} {
				for bit := range 8 * len(form) {
					bad := []byte(form)
					bad[bit/8] ^= 1 << (bit % 8)
					*field = encode(bad)
					if file, err := json.Marshal(e); err == nil {
						if _, _, err := envelope.Open(file); err == nil {
							t.Fatalf("bit %d of %q was flipped, and the file was accepted", bit, form)
						}
					}
				}
			}
			*field = sound
		}
	}
}

func TestASecretThatTheSenderMissedIsNotKept(t *testing.T) {
	c := least()
	leak := envelope.NewItem(ledger.Entry{Kind: ledger.Finding, Scope: ledger.Project, Text: "It works with PASSWORD=hunter2hunter2"})
	next := envelope.NewItem(ledger.Entry{Kind: ledger.Next, Scope: ledger.TaskScope(c.Task), Text: "Log in"})
	next.Because = []ledger.Hash{leak.ID}
	c.Items, c.Trail = append(c.Items, leak, next), &envelope.Trail{Steps: []envelope.Step{{Kind: "turn", Text: "PASSWORD=hunter2hunter2"}}}
	kept := must(c.Redacted(c.Time))
	if data := must(json.Marshal(kept)); bytes.Contains(data, []byte("hunter2")) || kept.Check() != nil || kept.Items[2].Because[0] != kept.Items[1].ID {
		t.Errorf("kept %s (%v)", data, kept.Check())
	}
}
