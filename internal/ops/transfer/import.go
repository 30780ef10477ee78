package transfer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// ImportOptions say how to read a file.
type ImportOptions struct {
	// Format is envelope, bundle, entries, or one of another system's. By default the content tells.
	Format string
	// DryRun changes nothing, and lists what would be added.
	DryRun bool
	// Signer, if set, refuses a file that another key signed, or none. It is a
	// fingerprint, a public key, or the name of a file of public keys.
	Signer string
	// Apply makes the changes of an envelope's patch in the worktree.
	Apply bool
}

// Imported says what became of a file.
type Imported struct {
	Format    string `json:"format"`
	Added     int    `json:"added"`           // entries that are new
	Unchanged int    `json:"unchanged"`       // entries that the ledger had already
	Withdrawn int    `json:"withdrawn"`       // entries that the ledger had withdrawn, and that stay so
	Queued    bool   `json:"queued,omitzero"` // a sandbox keeps the caller from the ledger, and the write waits
	DryRun    bool   `json:"dry_run,omitzero"`
	// Entries is, in a dry run, those that would be added.
	Entries []view.Entry `json:"entries,omitempty"`

	// Closed counts the entries that another system's file gave before, and no longer holds.
	Closed   int            `json:"closed,omitzero"`
	Sessions int            `json:"sessions,omitzero"` // the conversations that are new or have grown
	Steps    int            `json:"steps,omitzero"`    // what they gained
	Left     map[string]int `json:"left,omitempty"`    // counts of what could not be carried, by what it is

	Task   string `json:"task,omitempty"`   // the name of the task that it went into
	Signer string `json:"signer,omitempty"` // the fingerprint of an envelope's key
	// Commit is the one that an envelope was made at.
	Commit string `json:"commit,omitempty"`
	// Worktree is how this one compares with Commit: same, ahead, behind, diverged, or
	// unknown if it lacks that commit.
	Worktree string `json:"worktree,omitempty"`
	// Patch is, for an envelope with one: applied, present if the files had its
	// changes already, or offered if they were not asked for.
	Patch string `json:"patch,omitempty"`
	// Todo is, for a delegate's envelope, the one that it answers, as it stands now.
	Todo *view.Entry `json:"todo,omitempty"`
}

// Import adds what r holds: all of it, or on any error none. Importing the same
// again adds nothing. All but a list of entries arrives as an agent's word, whoever
// calls: it approves nothing, verifies nothing, and gives no leave to run anything.
// A signature that does not hold fails with [ledger.ErrRefused].
func Import(ctx context.Context, l *txn.Ledger, r io.Reader, opts ImportOptions) (Imported, error) {
	return importStream(ctx, l, r, nil, opts)
}

// ImportPath is [Import] for a file or a folder. It also reads databases, and
// closes the entries that a file of another system gave before and gives no longer.
func ImportPath(ctx context.Context, l *txn.Ledger, path string, opts ImportOptions) (Imported, error) {
	f, err := os.Open(l.Abs(path))
	if err != nil {
		return Imported{}, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return Imported{}, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() { // a pipe can be read only once
		return Import(ctx, l, f, opts)
	}
	source, err := bridge.Open(l.Abs(path))
	if err != nil {
		return Imported{}, err
	}
	if source.IsDir() {
		return importStream(ctx, l, strings.NewReader(""), source, opts)
	}
	return importStream(ctx, l, f, source, opts)
}

// importStream takes in r, which is the content of source if that is a file.
func importStream(ctx context.Context, l *txn.Ledger, r io.Reader, source *bridge.Source, opts ImportOptions) (n Imported, err error) {
	in := bufio.NewReaderSize(text.Decoded(r), 2*ledger.MaxBody)
	start, err := in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return n, err
	}
	if source == nil {
		source = bridge.Stream(start, in)
	}
	format, err := formatOf(ctx, source, opts.Format)
	if err != nil {
		return n, err
	}
	im := &importer{l, opts}
	switch {
	case format == "envelope" && source.Size() > envelope.MaxSize:
		return n, errEnvelopeSize
	case format == "envelope":
		n, err = im.envelope(ctx, in)
	case opts.Signer != "":
		return n, entries.CheckSigner(l, "", opts.Signer)
	case format == "bundle":
		n, err = im.bundle(ctx, in)
	case format == "entries":
		n, err = im.entries(ctx, in)
	default:
		n, err = im.foreign(ctx, formats.Named(format), source)
	}
	if n.Format, n.DryRun = format, opts.DryRun; err != nil {
		return Imported{}, err
	}
	return n, nil
}

// formatOf returns the format that was asked for, or else the one that the content shows.
func formatOf(ctx context.Context, s *bridge.Source, asked string) (string, error) {
	asked, known := formats.Import(asked)
	switch head := []byte(s.Head()); {
	case !known:
		return "", ledger.Invalidf("unknown format %q; see baton import --help", asked)
	case backup.Looks(head):
		return "", ledger.Invalidf("it is a backup or an encrypted file; baton restore reads a backup")
	case s.IsDir() && asked != "" && formats.Named(asked).Read == nil:
		return "", ledger.Invalidf("it is a folder; name the file in it")
	case asked != "":
		return asked, nil
	case !s.IsDir() && len(bytes.TrimSpace(head)) == 0:
		return "", ledger.Invalidf("it is empty; the export that wrote it may have failed")
	case envelope.Looks(head):
		return "envelope", nil
	case s.Has("kind", "text"):
		return "entries", nil
	}
	var found []string
	for _, f := range formats.All() {
		if f.Read != nil && f.Looks(ctx, s) {
			found = append(found, f.Name)
		}
	}
	switch {
	case len(found) > 1 && s.IsDir():
		return "", ledger.Invalidf("the folder holds several formats; choose with --format, from: %s", strings.Join(found, ", "))
	case len(found) > 0:
		return found[0], nil
	case s.IsDatabase() && s.Path == "":
		return "", s.Database(nil)
	case s.IsDir() || s.IsDatabase():
		return "", errUnknownContent
	case s.Has("kind") || s.Has("text"):
		return "entries", nil // whose reader says what is missing
	case len(s.Names()) > 0 && !s.Has("handoff") && !s.Has("task") && !bundle.Holds(s.Head()):
		return "", errUnknownContent // other JSON, such as a transcript, may have a "task" deep within
	}
	return "bundle", nil
}

var errEnvelopeSize = ledger.Invalidf("it is over 256 MiB, the limit for an envelope")

var errUnknownContent = ledger.Invalidf("it is not an envelope, a bundle that starts with \"handoff:\", JSON Lines of entries, " +
	"or the state of a system that baton knows; if it is meant to be, --format NAME says what is wrong with it, " +
	"and baton pass --transcript reads a client's session")

// An importer is a call of [Import] in progress.
type importer struct {
	*txn.Ledger
	ImportOptions
}

// commit is [txn.Ledger.Submit], unless this is a dry run. That makes the change on a copy, and
// lists the entries that it added.
func (im *importer) commit(ctx context.Context, in txn.Transaction, c txn.Change, n *Imported, report func(*txn.Tx) error) (err error) {
	if !im.DryRun {
		n.Queued, err = im.Submit(ctx, in, c, report)
		return err
	}
	return im.TryOnCopy(ctx, im.WaitingRequests(ctx), func(tx *txn.Tx) error {
		before, err := tx.Store.Arrivals()
		if err == nil {
			err = c.Apply(tx)
		}
		if err != nil {
			return err
		}
		events, err := tx.Store.ArrivedAfter(before, -1)
		var ids []ledger.Hash
		for _, e := range events {
			if e.Op == ledger.OpAdd && (e.Kind.IsAuthored() || e.Kind == ledger.Effect) {
				ids = append(ids, e.Entry)
			}
		}
		if err == nil {
			n.Entries, err = view.Lookup(tx, ids...)
		}
		tx.Notes = nil // they tell of what was done
		return cmp.Or(err, report(tx))
	})
}

func (im *importer) bundle(ctx context.Context, r io.Reader) (Imported, error) {
	data, err := io.ReadAll(io.LimitReader(r, bundle.MaxSize+1))
	if err != nil {
		return Imported{}, err
	}
	b, warnings, err := bundle.Parse(string(data))
	if errors.Is(err, bundle.ErrNone) {
		err = errUnknownContent
	}
	if err != nil {
		return Imported{}, err
	}
	rec, err := receivingBundle(b)
	if err != nil {
		return Imported{}, err
	}
	for _, w := range warnings {
		im.Notify("%s", w)
	}
	return im.receive(ctx, rec)
}

func (im *importer) envelope(ctx context.Context, r io.Reader) (n Imported, err error) {
	data, err := io.ReadAll(io.LimitReader(r, envelope.MaxSize+1))
	if err != nil {
		return n, err
	}
	if len(data) > envelope.MaxSize {
		return n, errEnvelopeSize
	}
	c, digest, err := envelope.Open(data)
	if err == nil {
		err = entries.CheckSigner(im.Ledger, c.Signer.Fingerprint(), im.Signer)
	}
	if err != nil {
		return n, err
	}
	patch, err := tryPatch(ctx, im.Ledger, c.Patch, im.Apply)
	if err != nil {
		return n, err
	}
	rec, err := receivingEnvelope(c, digest)
	if err == nil {
		n, err = im.receive(ctx, rec)
	}
	if n.Signer, n.Commit, n.Patch = rec.Signer, c.Commit, patch; err != nil {
		return n, err
	}
	n.Worktree = compare(ctx, im.Ledger, c)
	if patch == "applied" && !im.DryRun {
		if err := im.Tree.Apply(ctx, c.Patch); err != nil {
			n.Patch = "offered"
			im.Notify("the entries were imported, but the patch was not applied: %v", err)
		}
	}
	return n, nil
}
