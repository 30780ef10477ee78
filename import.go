package baton

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/baton/baton/internal/backup"
	"github.com/baton/baton/internal/bundle"
	"github.com/baton/baton/internal/envelope"
	"github.com/baton/baton/internal/ledger"
)

// ImportOptions say how to read a file.
type ImportOptions struct {
	// Format is envelope, bundle or entries. By default the content tells.
	Format string
	// Signer, if set, refuses a file that another key signed, or none. It is a
	// fingerprint, a public key, or the name of a file of public keys.
	Signer string
	// Apply makes the changes of an envelope's patch in the worktree.
	Apply bool
}

// Imported says what became of a file.
type Imported struct {
	Format    string `json:"format"`
	Added     int    `json:"added"`
	Unchanged int    `json:"unchanged"` // the ledger had them already
	Withdrawn int    `json:"withdrawn"` // the ledger had withdrawn them, and they stay so
	Queued    bool   `json:"queued,omitzero"`

	Task   string `json:"task,omitempty"`   // the name of an envelope's or a bundle's
	Signer string `json:"signer,omitempty"` // the fingerprint of an envelope's key
	// Commit is the one that an envelope was made at, and Worktree says how this
	// one compares: same, ahead, behind, diverged, or unknown if it lacks that commit.
	Commit   string `json:"commit,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	// Patch is, for an envelope with one: applied, present if the files had its
	// changes already, or offered if they were not asked for.
	Patch string `json:"patch,omitempty"`
	// Todo is, for a delegate's envelope, the one that it answers, as it stands now.
	Todo *Entry `json:"todo,omitempty"`
}

// Import adds what r holds: all of it, or on any error none. Importing the same
// again adds nothing. An envelope or a bundle arrives as an agent's word, whoever
// calls: it approves nothing, verifies nothing, and gives no leave to run anything.
// A signature that does not hold fails with [ErrRefused].
func (l *Ledger) Import(ctx context.Context, r io.Reader, opts ImportOptions) (n Imported, err error) {
	// PowerShell writes UTF-16, with a byte order mark.
	in := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 2*ledger.MaxBody)
	start, err := in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return n, err
	}
	format := strings.ToLower(opts.Format)
	switch format {
	case "":
		format = formatOf(start)
	case "yaml", "json":
		format = "bundle"
	}
	switch {
	case backup.Looks(start):
		return n, ledger.Invalidf("it is a backup or an encrypted file; baton restore reads a backup")
	case opts.Format == "" && len(bytes.TrimSpace(start)) == 0:
		return n, ledger.Invalidf("it is empty; the export that wrote it may have failed")
	case format == "envelope":
		n, err = l.importEnvelope(ctx, in, opts)
	case format != "bundle" && format != "entries":
		return n, ledger.Invalidf("unknown format %q; use envelope, bundle or entries", opts.Format)
	case opts.Signer != "":
		return n, l.checkSigner("", opts.Signer)
	case format == "bundle":
		n, err = l.importBundle(ctx, in)
	default:
		n, err = l.importEntries(ctx, in)
	}
	if n.Format = format; err != nil {
		return Imported{}, err
	}
	return n, nil
}

// formatOf tells the formats apart by the first names of a JSON object.
func formatOf(start []byte) string {
	if envelope.Looks(start) {
		return "envelope"
	}
	dec := jsontext.NewDecoder(bytes.NewReader(bytes.TrimPrefix(bytes.TrimSpace(start), []byte("["))))
	token, err := dec.ReadToken()
	for object := token.Kind() == '{'; object && err == nil; err = dec.SkipValue() {
		if token, err = dec.ReadToken(); err != nil || token.Kind() != '"' {
			break
		}
		if slices.Contains([]string{"kind", "text"}, strings.ToLower(token.String())) {
			return "entries"
		}
	}
	return "bundle"
}

func (l *Ledger) importBundle(ctx context.Context, r io.Reader) (Imported, error) {
	data, err := io.ReadAll(io.LimitReader(r, bundle.MaxSize+1))
	if err != nil {
		return Imported{}, err
	}
	b, warnings, err := bundle.Parse(string(data))
	if errors.Is(err, bundle.ErrNone) {
		err = ledger.Invalidf("it is not an envelope, a bundle that starts with \"handoff:\", or JSON Lines of entries; see baton import --help")
	}
	if err != nil {
		return Imported{}, err
	}
	rec, err := receivingBundle(b)
	if err != nil {
		return Imported{}, err
	}
	for _, w := range warnings {
		l.notify("%s", w)
	}
	return l.receive(ctx, rec)
}

func (l *Ledger) importEnvelope(ctx context.Context, r io.Reader, opts ImportOptions) (n Imported, err error) {
	data, err := io.ReadAll(io.LimitReader(r, envelope.MaxSize+1))
	if err != nil {
		return n, err
	}
	if len(data) > envelope.MaxSize {
		return n, ledger.Invalidf("it is over 256 MiB, the limit for an envelope")
	}
	c, digest, err := envelope.Open(data)
	if err == nil {
		err = l.checkSigner(c.Signer.Fingerprint(), opts.Signer)
	}
	if err != nil {
		return n, err
	}
	patch, err := l.tryPatch(ctx, c.Patch, opts.Apply)
	if err != nil {
		return n, err
	}
	rec, err := receivingEnvelope(c, digest)
	if err == nil {
		n, err = l.receive(ctx, rec)
	}
	if n.Signer, n.Commit, n.Patch = rec.Signer, c.Commit, patch; err != nil {
		return n, err
	}
	n.Worktree = l.compare(ctx, c)
	if patch == "applied" {
		if err := l.tree.Apply(ctx, c.Patch); err != nil {
			n.Patch = "offered"
			l.notify("the entries were imported, but the patch was not applied: %v", err)
		}
	}
	return n, nil
}
