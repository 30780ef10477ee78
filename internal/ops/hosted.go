package ops

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/local/store"
)

// This file is what differs for a ledger on a server. It has no worktree, trail,
// spool, environment or local log, and remembers no caller's task. A server offers
// only the operations that need none of those.

func openHosted(h *hosted.Host, opts Options) *Ledger {
	l := &Ledger{opts: Options{Task: opts.Task, Notify: opts.Notify}, host: h}
	l.tree.Root, l.opts.Dir = h.Project, h.Project // only ever shown
	l.actor = ledger.Actor{Client: identifier(h.Name), Session: identifier(h.ID)}
	if h.Reviewer != nil {
		l.actor = ledger.Actor{Person: true, Session: identifier(h.Name + "/" + h.ID)}
	}
	return l
}

func (l *Ledger) readHosted(ctx context.Context, _ string, fn func(*store.Tx) error) error {
	return l.host.Read(ctx, fn)
}

func (l *Ledger) writeHosted(ctx context.Context, _ string, fn func(*store.Tx) error) error {
	if l.host.Write == nil {
		return ledger.Refusedf("your role in this project can only read; ask an admin for the role agent")
	}
	return l.host.Write(ctx, fn)
}

// checkShared refuses what a server would have nowhere to keep.
func (o *op) checkShared(events []ledger.Event) error {
	if o.host != nil && slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Private }) {
		return ledger.Invalidf("a server keeps no private entries; record it in your own clone, or drop private")
	}
	return nil
}

// hostedPath is [Ledger.relative] with no files to look at.
func hostedPath(given string) (string, error) {
	clean := path.Clean(given)
	if strings.TrimSpace(given) == "" || !filepath.IsLocal(clean) {
		return "", ledger.Invalidf("the path %q is not in the project; give it from the top of the repository, like db/schema.sql", given)
	}
	return clean, nil
}

// attempts returns those at all effects, or at the one that a server asks for.
func (o *op) attempts() ([]ledger.Record, error) {
	if o.host == nil || o.host.Effect == "" {
		return o.tx.Records(store.Query{Kinds: []ledger.Kind{ledger.Effect}})
	}
	key, err := effectKey(o.host.Effect)
	if err != nil {
		return nil, err
	}
	return o.tx.Attempts(ledger.KeyHash(key))
}
