package syncer

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
	"github.com/baton/baton/internal/sys/atomicfile"
)

// This file keeps a sync from sending anything that nobody agreed to.

// A Disclosure is what everyone who can read a remote will see after a sync.
type Disclosure struct {
	Remote string `json:"remote"`
	URL    string `json:"url"`
	// Entries is the shared ones, withdrawn or not, newest first. With each goes who
	// wrote and judged it, when, at which commit, and why.
	Entries []view.Entry `json:"entries"`
	Private int          `json:"withheld"` // counts the private entries, which stay here
	// Auto says that the settings ask for hooks to sync from now on. Each of their
	// pushes runs the user's pre-push hook.
	Auto bool `json:"auto"`
	// Server says that the remote is a server. The clone then takes its reviewers, claims effects
	// there, and keeps the token.
	Server bool `json:"server"`
}

// Disclose returns what [Sync] would make visible. It contacts nobody.
func Disclose(ctx context.Context, l *txn.Ledger, remote string) (Disclosure, error) {
	opts := Options{Remote: remote}
	server, err := serverFor(l, opts)
	if err != nil {
		return Disclosure{}, err
	}
	if server.URL != "" {
		return readDisclosure(ctx, l, server.URL, server.URL, true)
	}
	s := &gitSync{Ledger: l, Options: opts}
	if err := s.findRemote(ctx); err != nil {
		return Disclosure{}, err
	}
	return readDisclosure(ctx, l, s.git.Name, s.git.URL, false)
}

func readDisclosure(ctx context.Context, l *txn.Ledger, name, url string, server bool) (Disclosure, error) {
	var d Disclosure
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		d, err = disclosure(tx, name, url, server)
		return err
	})
	return d, err
}

func disclosure(tx *txn.Tx, name, url string, server bool) (Disclosure, error) {
	shared, err := view.Find(tx, store.Query{Shared: true})
	if err != nil {
		return Disclosure{}, err
	}
	private, err := tx.Store.Count(store.Query{Kinds: ledger.Authored(), Private: true})
	if err != nil {
		return Disclosure{}, err
	}
	return Disclosure{
		Remote:  name,
		URL:     secret.Redact(url),
		Entries: shared,
		Private: private,
		Auto:    tx.LoadSettings().Sync == config.SyncAuto,
		Server:  server,
	}, nil
}

// AutoFile is the file in the store's folder that names the remote with which hooks may
// sync. Its modification time is that of their last try.
const AutoFile = "sync-auto"

// autoRemote returns the remote that [AutoFile] names and the key of its address, or "" for both.
func autoRemote(l *txn.Ledger) (name string, key ledger.Hash) {
	data, _ := os.ReadFile(filepath.Join(l.StoreDir, AutoFile))
	name, hash, _ := strings.Cut(string(data), "\n")
	return name, ledger.Hash(hash)
}

func setAutoRemote(l *txn.Ledger, name string, key ledger.Hash) error {
	return atomicfile.Write(filepath.Join(l.StoreDir, AutoFile), []byte(name+"\n"+string(key)))
}

// offersAuto reports whether the settings want hooks to sync, and nobody has agreed to
// that. Syncing with a second remote does not move them to it.
func (s *gitSync) offersAuto() bool {
	name, key := autoRemote(s.Ledger)
	secondRemote := name != "" && name != s.git.Name && s.Options.Remote != ""
	return key != s.key && !secondRemote && s.LoadSettings().Sync == config.SyncAuto
}

// mustAsk reports whether there is something to agree to, and somebody who can be asked.
func (s *gitSync) mustAsk() bool {
	canAsk := s.Agree != nil && s.Actor.Client == "" && !s.Auto
	return canAsk && (!s.seen.Agreed || s.offersAuto())
}

// agree asks if need be, and refuses to go on if the sync would send without a yes.
func (s *gitSync) agree(ctx context.Context, d Disclosure, sending bool) error {
	if d.Remote != "" && s.mustAsk() {
		yes, err := s.Agree(d)
		s.Agree = nil // a later round does not ask again
		if err != nil {
			return err
		}
		if yes {
			return s.noteAgreement(ctx, d.Auto && s.offersAuto())
		}
	}
	if sending && !s.seen.Agreed {
		return ledger.Refusedf("nothing was sent, since nobody has agreed to share this ledger through %s; "+
			"baton sync in a terminal shows what it would send, and asks", s.git.Name)
	}
	return nil
}

// noteAgreement remembers the yes. With auto it also lets hooks sync with the remote.
func (s *gitSync) noteAgreement(ctx context.Context, auto bool) error {
	s.seen.Agreed = true
	if s.LoadSettings().Sync == "" {
		s.Notify(`so that fresh clones are told to sync, commit the line sync = "manual", or "auto", at the top of %s`,
			config.ProjectFile)
	}
	if err := s.saveSeen(ctx); err != nil {
		return err
	}
	if !auto {
		return nil
	}
	return setAutoRemote(s.Ledger, s.git.Name, s.key)
}

// SuggestSync tells a reader who finds no ledger, in a clone that has a remote, that a sync
// may fetch one. Only the network could say whether it would, and a read does not use that.
func SuggestSync(ctx context.Context, l *txn.Ledger) {
	if !l.Tree.InGit() || store.Exists(l.StoreDir) {
		return
	}
	if _, err := gitremote.Find(ctx, l.Tree.Root, l.Env, ""); err == nil {
		l.Notify("this clone has no ledger yet; if your team shares one, baton sync fetches it")
	}
}

// Unagreed returns what [Sync] would ask a person to agree to, or nil if it would not ask. It contacts nobody,
// and fails if there is nothing to sync with.
func Unagreed(ctx context.Context, l *txn.Ledger, remote string) (*Disclosure, error) {
	asks, err := wouldAsk(ctx, l, Options{Remote: remote})
	if err != nil || !asks {
		return nil, err
	}
	d, err := Disclose(ctx, l, remote)
	return &d, err
}

func wouldAsk(ctx context.Context, l *txn.Ledger, opts Options) (bool, error) {
	server, err := serverFor(l, opts)
	if err != nil {
		return false, err
	}
	if server.URL != "" {
		if server.Token == "" {
			return false, errNoToken
		}
		joined, offersAuto, err := newServerSync(l, server).standing()
		return !joined || offersAuto, err
	}
	s := &gitSync{Ledger: l, Options: opts}
	if err := s.findRemote(ctx); err != nil {
		return false, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error { return tx.Store.Remote(s.key, &s.seen) })
	return !s.seen.Agreed || s.offersAuto(), err
}
