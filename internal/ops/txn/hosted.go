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
	"github.com/baton/baton/internal/local/worktree"
)

// This file holds what differs for a ledger on a server. It has no worktree, trail,
// spool, environment or local log, and remembers no caller's task. A server offers
// only the operations that need none of those.

func openHosted(host *hosted.Host, opts Options) *Ledger {
	actor := ledger.Actor{Client: Identifier(host.Name), Session: Identifier(host.ID)}
	if host.Reviewer != nil {
		actor = ledger.Actor{Person: true, Session: Identifier(host.Name + "/" + host.ID)}
	}
	// The project's name stands in for the folders, which are only ever shown.
	return &Ledger{
		Opts:  Options{Dir: host.Project, Task: opts.Task, Notify: opts.Notify},
		Tree:  worktree.Worktree{Root: host.Project},
		Actor: actor,
		Host:  host,
	}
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

// checkShared refuses private events on a server, which has no local log to keep them in.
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
		return "", ledger.Invalidf("the path %q is not in the project; "+
			"give it from the top of the repository, like db/schema.sql", given)
	}
	return clean, nil
}

// Attempts returns the attempts at every effect. If a server's request is about one effect,
// it returns only the attempts at that one.
func (tx *Tx) Attempts() ([]ledger.Record, error) {
	if tx.Host == nil || tx.Host.Effect == "" {
		return tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Effect}})
	}
	key, err := ParseEffectKey(tx.Host.Effect)
	if err != nil {
		return nil, err
	}
	return tx.Store.Attempts(ledger.KeyHash(key))
}

// ParseEffectKey checks the key of an effect, and returns it as it is stored.
func ParseEffectKey(given string) (string, error) {
	key, err := ledger.NormalizeText("key", given)
	if err != nil {
		return key, err
	}
	if key == "" || len(key) > 200 || text.Line(key) != key || strings.Contains(key, secret.Marker) {
		return key, ledger.Invalidf("an effect's key is one line of 1 to 200 bytes with no secret in it, " +
			"like release-1.4-mail")
	}
	return key, nil
}
