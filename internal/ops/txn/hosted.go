package txn

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/local/store"
)

// This file is what differs for a ledger on a server. It has no worktree, trail,
// spool, environment or local log, and remembers no caller's task. A server offers
// only the operations that need none of those.

func openHosted(h *hosted.Host, opts Options) *Ledger {
	l := &Ledger{Opts: Options{Task: opts.Task, Notify: opts.Notify}, Host: h}
	l.Tree.Root, l.Opts.Dir = h.Project, h.Project // only ever shown
	l.Actor = ledger.Actor{Client: Identifier(h.Name), Session: Identifier(h.ID)}
	if h.Reviewer != nil {
		l.Actor = ledger.Actor{Person: true, Session: Identifier(h.Name + "/" + h.ID)}
	}
	return l
}

func (l *Ledger) readHosted(ctx context.Context, _ string, fn func(*store.Tx) error) error {
	return l.Host.Read(ctx, fn)
}

func (l *Ledger) writeHosted(ctx context.Context, _ string, fn func(*store.Tx) error) error {
	if l.Host.Write == nil {
		return ledger.Refusedf("your role in this project can only read; ask an admin for the role agent")
	}
	return l.Host.Write(ctx, fn)
}

// checkShared refuses what a server would have nowhere to keep.
func (tx *Tx) checkShared(events []ledger.Event) error {
	if tx.Host != nil && slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Private }) {
		return ledger.Invalidf("a server keeps no private entries; record it in your own clone, or drop private")
	}
	return nil
}

// hostedPath is [Ledger.RelativePath] with no files to look at.
func hostedPath(given string) (string, error) {
	clean := path.Clean(given)
	if strings.TrimSpace(given) == "" || !filepath.IsLocal(clean) {
		return "", ledger.Invalidf("the path %q is not in the project; give it from the top of the repository, like db/schema.sql", given)
	}
	return clean, nil
}

// Attempts returns those at all effects, or at the one that a server asks for.
func (tx *Tx) Attempts() ([]ledger.Record, error) {
	if tx.Host == nil || tx.Host.Effect == "" {
		return tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Effect}})
	}
	key, err := EffectKey(tx.Host.Effect)
	if err != nil {
		return nil, err
	}
	return tx.Store.Attempts(ledger.KeyHash(key))
}

func EffectKey(given string) (string, error) {
	key, err := ledger.NormalizeText("key", given)
	if err == nil && (key == "" || len(key) > 200 || text.Line(key) != key || strings.Contains(key, secret.Marker)) {
		err = ledger.Invalidf("an effect's key is one line of 1 to 200 bytes with no secret in it, like release-1.4-mail")
	}
	return key, err
}
