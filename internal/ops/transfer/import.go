package transfer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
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
	// Conversation is the title or the id of the one to take from a chat's data export, or a part of its title.
	Conversation string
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
	// Conversations are those of a chat's data export to choose from, the latest last. Nothing was imported then.
	Conversations []bridge.Choice `json:"conversations,omitempty"`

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

// Import adds what r holds: all of it, or on any error none. Importing the same again adds
// nothing. All but a list of entries is recorded as written by an agent, whoever calls: it
// approves nothing, verifies nothing, and gives no permission to run anything.
// A signature that does not hold fails with [ledger.ErrRefused].
func Import(ctx context.Context, l *txn.Ledger, r io.Reader, opts ImportOptions) (Imported, error) {
	return importStream(ctx, l, r, nil, opts)
}

// ImportPath is [Import] for a file or a folder. It also reads databases, and
// closes the entries that a file of another system gave before and gives no longer.
func ImportPath(ctx context.Context, l *txn.Ledger, path string, opts ImportOptions) (Imported, error) {
	f, err := os.Open(l.Abs(path))
	if err != nil {
		return Imported{}, cmp.Or(formats.RefuseLink(path), err)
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
func importStream(
	ctx context.Context, l *txn.Ledger, r io.Reader, source *bridge.Source, opts ImportOptions,
) (Imported, error) {
	in := bufio.NewReaderSize(text.Decoded(r), 2*ledger.MaxBody)
	start, err := in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return Imported{}, err
	}
	if source == nil {
		source = bridge.Stream(start, in)
	}
	format, err := formatOf(ctx, source, opts.Format)
	if err != nil {
		return Imported{}, err
	}
	source.Wanted = strings.TrimSpace(opts.Conversation)
	im := &importer{l, opts}
	var result Imported
	switch {
	case source.Wanted != "" && !formats.Named(format).Chooses:
		return Imported{}, ledger.Invalidf("only the data export of ChatGPT or Claude.ai has conversations to choose " +
			"from; leave out --conversation")
	case format == "envelope" && source.Size() > envelope.MaxSize:
		return Imported{}, errEnvelopeSize
	case format == "envelope":
		result, err = im.envelope(ctx, in)
	case opts.Signer != "": // no other format is signed, so this fails
		return Imported{}, entries.CheckSigner(l, "", opts.Signer)
	case format == "bundle":
		result, err = im.bundle(ctx, in)
	case format == "entries":
		result, err = im.entries(ctx, in)
	default:
		result, err = im.foreign(ctx, formats.Named(format), source)
	}
	if err != nil {
		return Imported{}, err
	}
	result.Format = format
	result.DryRun = opts.DryRun
	return result, nil
}

// An importer is a call of [Import] in progress.
type importer struct {
	*txn.Ledger
	ImportOptions
}

// commit is [txn.Ledger.Submit], unless this is a dry run. That makes the change on a copy, and
// lists the entries that it added. result is the change's own, which its Apply fills in.
func (im *importer) commit(
	ctx context.Context, in txn.Transaction, c txn.Change, result *Imported, report func(*txn.Tx) error,
) error {
	if !im.DryRun {
		queued, err := im.Submit(ctx, in, c, report)
		result.Queued = queued
		return err
	}
	return im.TryOnCopy(ctx, im.WaitingRequests(ctx), func(tx *txn.Tx) error {
		before, err := tx.Store.Arrivals()
		if err != nil {
			return err
		}
		if err := c.Apply(tx); err != nil {
			return err
		}
		tx.Notes = nil // they tell of what was done, and nothing was
		result.Entries, err = addedAfter(tx, before)
		if err != nil {
			return err
		}
		return report(tx)
	})
}

// noReport is the report of a change whose result needs nothing more from the ledger.
func noReport(*txn.Tx) error { return nil }

// addedAfter returns the authored entries and effects that were added after a count of arrivals.
func addedAfter(tx *txn.Tx, arrivals int64) ([]view.Entry, error) {
	events, err := tx.Store.ArrivedAfter(arrivals, -1)
	if err != nil {
		return nil, err
	}
	var ids []ledger.Hash
	for _, e := range events {
		if e.Op == ledger.OpAdd && (e.Kind.IsAuthored() || e.Kind == ledger.Effect) {
			ids = append(ids, e.Entry)
		}
	}
	return view.Lookup(tx, ids...)
}

// pastTime returns a time that a file gave as an event has it, or zero if it cannot be true.
func pastTime(tx *txn.Tx, t time.Time) time.Time {
	if t.Unix() <= 0 || !t.Before(tx.Now) {
		return time.Time{}
	}
	return t.UTC().Truncate(time.Millisecond)
}

// closeOnce closes a live entry because a file says so, unless it was closed before: it has
// then been reopened, or is under review.
func closeOnce(tx *txn.Tx, r ledger.Record, why string) (closed bool, _ error) {
	history, err := tx.Store.History(r.ID)
	if err != nil {
		return false, err
	}
	closedBefore := slices.ContainsFunc(history, func(e ledger.Event) bool { return e.Op == ledger.OpClose })
	if closedBefore || !r.Status.Live() {
		return false, nil
	}
	return true, entries.ApplyVerdict(tx, r.ID, why, ledger.OpClose)
}
