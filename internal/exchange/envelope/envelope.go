// Package envelope is the file in which a task travels: an in-toto statement in
// a DSSE envelope. docs/envelope.md is its specification.
package envelope

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/local/signer"
)

// MaxSize is the size limit of an envelope, in bytes.
const MaxSize = 256 << 20

const (
	maxPayload    = MaxSize - 8<<10 // in base64; the rest is room for the signature
	maxSignatures = 16              // how many are tried
)

const (
	payloadType     = "application/vnd.in-toto+json"
	statementType   = "https://in-toto.io/Statement/v1"
	predicateFamily = "https://github.com/baton/baton/envelope/"
	predicateType   = predicateFamily + "v1"
)

type dsse struct {
	PayloadType string      `json:"payloadType"`
	Signatures  []signature `json:"signatures"`
	Payload     string      `json:"payload"`
}

type signature struct {
	KeyID string `json:"keyid,omitempty"`
	Sig   string `json:"sig"`
}

type statement[P any] struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     P         `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// signed returns the bytes that a signature covers: DSSE's pre-authentication encoding.
func signed(payload []byte) []byte {
	return append(fmt.Appendf(nil, "DSSEv1 %d %s %d ", len(payloadType), payloadType, len(payload)), payload...)
}

// Seal returns the file for c, signed by key.
func Seal(ctx context.Context, c Contents, key signer.Signer) ([]byte, error) {
	c.Signer = key.Public()
	s := statement[Contents]{
		Type:          statementType,
		Subject:       []subject{{Name: "task", Digest: map[string]string{"sha256": string(c.Task)}}},
		PredicateType: predicateType,
		Predicate:     c,
	}
	if c.Commit != "" {
		s.Subject = append(s.Subject, subject{Name: "commit", Digest: map[string]string{"gitCommit": c.Commit}})
	}
	payload, err := json.Marshal(s, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	if n := base64.StdEncoding.EncodedLen(len(payload)); n > maxPayload {
		return nil, ledger.Refusedf("the envelope would be %d MiB, over the limit of 256; "+
			"leave out the patch or the trail, or use baton backup", n>>20)
	}
	sig, err := key.Sign(ctx, signed(payload))
	if err != nil {
		return nil, err
	}
	encode := base64.StdEncoding.EncodeToString
	file, err := json.Marshal(dsse{
		PayloadType: payloadType,
		Signatures:  []signature{{KeyID: c.Signer.Fingerprint(), Sig: encode(sig)}},
		Payload:     encode(payload),
	})
	return append(file, '\n'), err
}

// Looks reports whether a file with the given start is meant for an envelope.
func Looks(start []byte) bool {
	dec := jsontext.NewDecoder(bytes.NewReader(start))
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return false
	}
	name, err := dec.ReadToken()
	return err == nil && slices.Contains([]string{"payloadType", "payload", "signatures"}, name.String())
}

// LooksSealed is [Looks] for the files that [Seal] returns, and no others.
func LooksSealed(start []byte) bool {
	return bytes.HasPrefix(start, []byte(`{"payloadType":"`+payloadType))
}

var errSignature = ledger.Refusedf("its signature does not hold, so it was changed or damaged after it was signed; " +
	"ask the sender for a new export")

// Open checks a file's signature and hashes, and returns what it holds and the
// hash of its payload. The signer is whoever the contents name: that the key is
// the right one is for the caller to judge.
func Open(file []byte) (Contents, ledger.Hash, error) {
	payload, err := verifiedPayload(file)
	if err != nil {
		return Contents{}, "", err
	}
	var s statement[Contents]
	if err := json.Unmarshal(payload, &s); err != nil {
		return Contents{}, "", ledger.Invalidf("it is signed, but does not follow the schema: %v", err)
	}
	isTask := func(sub subject) bool { return sub.Digest["sha256"] == string(s.Predicate.Task) }
	if !slices.ContainsFunc(s.Subject, isTask) {
		return Contents{}, "", ledger.Invalidf("it is signed, but its subject is not its task")
	}
	return s.Predicate, ledger.Sum(payload), s.Predicate.Check()
}

// verifiedPayload returns a file's statement, if the key that it names has signed it and it is
// of the type that this baton reads.
func verifiedPayload(file []byte) ([]byte, error) {
	var d dsse
	if jsonl.Check(file) != nil || json.Unmarshal(file, &d) != nil || d.PayloadType != payloadType {
		return nil, ledger.Invalidf("it is not a whole envelope; " +
			"it may have been cut short, so ask the sender for it again")
	}
	payload := decode(d.Payload)
	var outer statement[struct {
		Signer pubkey.Key `json:"signer"`
	}]
	if err := jsonl.Check(payload); err != nil {
		return nil, ledger.Invalidf("its statement is %v; ask the sender for a new export", err)
	}
	if json.Unmarshal(payload, &outer) != nil {
		return nil, errSignature
	}
	if !d.signedBy(outer.Predicate.Signer, payload) {
		return nil, errSignature
	}
	version, ours := strings.CutPrefix(outer.PredicateType, predicateFamily)
	if outer.Type != statementType || !ours {
		return nil, ledger.Invalidf("it is a statement of the type %q, not an envelope of baton's", outer.PredicateType)
	}
	if outer.PredicateType != predicateType {
		return nil, ledger.Invalidf("it has the format %q, and this baton reads v1; upgrade baton", version)
	}
	return payload, nil
}

func (d dsse) signedBy(key pubkey.Key, payload []byte) bool {
	message := signed(payload)
	tried := d.Signatures[:min(len(d.Signatures), maxSignatures)]
	return slices.ContainsFunc(tried, func(s signature) bool {
		return (s.KeyID == "" || s.KeyID == key.Fingerprint()) && key.Verifies(message, decode(s.Sig))
	})
}

// decode reads either alphabet of base64, as DSSE asks, and returns nil for any
// text that is not exactly what an encoder would write.
func decode(text string) []byte {
	encodings := []*base64.Encoding{
		base64.StdEncoding, base64.URLEncoding, base64.RawStdEncoding, base64.RawURLEncoding,
	}
	for _, enc := range encodings {
		data, err := enc.Strict().DecodeString(text)
		if err != nil || enc.EncodedLen(len(data)) != len(text) {
			continue
		}
		return data
	}
	return nil
}
