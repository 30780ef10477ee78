package hub

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"

	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/local/signer"
)

// Key returns the server's signing key for a purpose, which it makes on first use.
// Every process gets the same.
func (h *Hub) Key(ctx context.Context, purpose string) (signer.Key, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return signer.Key{}, err
	}
	block, err := ssh.MarshalPrivateKey(private, "baton")
	if err != nil {
		return signer.Key{}, err
	}
	// If there is a key already, the update changes nothing. It is there to have that key returned.
	const upsert = `INSERT INTO signing_keys VALUES ($1, $2)
		ON CONFLICT (purpose) DO UPDATE SET purpose = excluded.purpose RETURNING data`
	var data []byte
	err = h.writer.QueryRowContext(ctx, upsert, purpose, pem.EncodeToMemory(block)).Scan(&data)
	if err != nil {
		return signer.Key{}, fmt.Errorf("cannot read the server's %s key: %w", purpose, err)
	}
	return signer.Parse(data)
}
