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
func Disclose(ctx context.Context, l *txn.Ledger, remote string) (d Disclosure, err error) {
	s := &syncing{Ledger: l, SyncOptions: SyncOptions{Remote: remote}}
	server, err := serverFor(l, s.SyncOptions)
	name, url := server.URL, server.URL
	if err == nil && url == "" {
		if err = s.find(ctx); err == nil {
			name, url = s.git.Name, s.git.URL
		}
	}
	if err != nil {
		return d, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		d, err = disclosure(tx, name, url, server.URL != "")
		return err
	})
	return d, err
}

func disclosure(tx *txn.Tx, name, url string, server bool) (d Disclosure, err error) {
	d = Disclosure{Remote: name, URL: secret.Redact(url), Auto: tx.LoadSettings().Sync == config.SyncAuto, Server: server}
	if d.Entries, err = view.Find(tx, store.Query{Shared: true}); err == nil {
		d.Private, err = tx.Store.Count(store.Query{Kinds: ledger.Authored(), Private: true})
	}
	return d, err
}

// AutoFile names the remote with which hooks may sync. Its time is that of their last try.
const AutoFile = "sync-auto"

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
func (s *syncing) offersAuto() bool {
	name, key := autoRemote(s.Ledger)
	return key != s.key && (name == "" || name == s.git.Name || s.SyncOptions.Remote == "") && s.LoadSettings().Sync == config.SyncAuto
}

func (s *syncing) mustAsk() bool {
	return s.Agree != nil && s.Actor.Client == "" && !s.Auto && (!s.seen.Agreed || s.offersAuto())
}

// agree asks if need be, and refuses to go on if the sync would send without a yes.
func (s *syncing) agree(ctx context.Context, d Disclosure, sending bool) error {
	if d.Remote != "" && s.mustAsk() {
		yes, err := s.Agree(d)
		if s.Agree = nil; err == nil && yes {
			err = s.noteAgreement(ctx, d.Auto && s.offersAuto())
		}
		if err != nil {
			return err
		}
	}
	if sending && !s.seen.Agreed {
		return ledger.Refusedf("nothing was sent, since nobody has agreed to share this ledger through %s; "+
			"baton sync in a terminal shows what it would send, and asks", s.git.Name)
	}
	return nil
}

func (s *syncing) noteAgreement(ctx context.Context, auto bool) error {
	if s.seen.Agreed = true; s.LoadSettings().Sync == "" {
		s.Notify(`so that fresh clones are told to sync, commit the line sync = "manual", or "auto", at the top of %s`, config.ProjectFile)
	}
	err := s.Write(ctx, func(tx *txn.Tx) error { return tx.Store.SetRemote(s.key, s.seen) })
	if err == nil && auto {
		err = setAutoRemote(s.Ledger, s.git.Name, s.key)
	}
	return err
}

// SuggestSync is for a reader who finds no ledger. Only the network could say whether a
// remote has one, and baton does not use that unasked.
func SuggestSync(ctx context.Context, l *txn.Ledger) {
	if !l.Tree.InGit() || store.Exists(l.StoreDir) {
		return
	}
	if _, err := gitremote.Find(ctx, l.Tree.Root, l.Env, ""); err == nil {
		l.Notify("this clone has no ledger yet; if your team shares one, baton sync fetches it")
	}
}
