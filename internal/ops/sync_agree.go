package ops

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/sys/atomicfile"
)

// This file keeps a sync from sending anything that nobody agreed to.

// A Disclosure is what everyone who can read a remote will see after a sync.
type Disclosure struct {
	Remote string `json:"remote"`
	URL    string `json:"url"`
	// Entries is the shared ones, withdrawn or not, newest first. With each goes who
	// wrote and judged it, when, at which commit, and why.
	Entries []Entry `json:"entries"`
	Private int     `json:"withheld"` // counts the private entries, which stay here
	// Auto says that the settings ask for hooks to sync from now on. Each of their
	// pushes runs the user's pre-push hook.
	Auto bool `json:"auto"`
	// Server says that the remote is a server. The clone then takes its reviewers, claims effects
	// there, and keeps the token.
	Server bool `json:"server"`
}

// Disclose returns what [Ledger.Sync] would make visible. It contacts nobody.
func (l *Ledger) Disclose(ctx context.Context, remote string) (d Disclosure, err error) {
	s := &syncing{Ledger: l, SyncOptions: SyncOptions{Remote: remote}}
	server, err := l.serverFor(s.SyncOptions)
	name, url := server.URL, server.URL
	if err == nil && url == "" {
		if err = s.find(ctx); err == nil {
			name, url = s.git.Name, s.git.URL
		}
	}
	if err != nil {
		return d, err
	}
	err = l.read(ctx, func(o *op) error {
		d, err = o.disclosure(name, url, server.URL != "")
		return err
	})
	return d, err
}

func (o *op) disclosure(name, url string, server bool) (d Disclosure, err error) {
	d = Disclosure{Remote: name, URL: secret.Redact(url), Auto: o.settings().Sync == config.SyncAuto, Server: server}
	if d.Entries, err = o.entries(o.tx.Records(store.Query{Shared: true})); err == nil {
		d.Private, err = o.tx.Count(store.Query{Kinds: ledger.Authored(), Private: true})
	}
	return d, err
}

func (l *Ledger) settings() config.Settings {
	settings, _ := config.Load(l.tree.Root, l.env.Get) // hooks and doctor report its faults, and effectServer refuses over them
	return settings
}

// autoFile names the remote with which hooks may sync. Its time is that of their last try.
const autoFile = "sync-auto"

func (l *Ledger) autoRemote() (name string, key ledger.Hash) {
	data, _ := os.ReadFile(filepath.Join(l.dir, autoFile))
	name, hash, _ := strings.Cut(string(data), "\n")
	return name, ledger.Hash(hash)
}

func (l *Ledger) setAutoRemote(name string, key ledger.Hash) error {
	return atomicfile.Write(filepath.Join(l.dir, autoFile), []byte(name+"\n"+string(key)))
}

// offersAuto reports whether the settings want hooks to sync, and nobody has agreed to
// that. Syncing with a second remote does not move them to it.
func (s *syncing) offersAuto() bool {
	name, key := s.autoRemote()
	return key != s.key && (name == "" || name == s.git.Name || s.SyncOptions.Remote == "") && s.settings().Sync == config.SyncAuto
}

func (s *syncing) mustAsk() bool {
	return s.Agree != nil && s.actor.Client == "" && !s.Auto && (!s.seen.Agreed || s.offersAuto())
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
	if s.seen.Agreed = true; s.settings().Sync == "" {
		s.notify(`so that fresh clones are told to sync, commit the line sync = "manual", or "auto", at the top of %s`, config.ProjectFile)
	}
	err := s.write(ctx, func(o *op) error { return o.tx.SetRemote(s.key, s.seen) })
	if err == nil && auto {
		err = s.setAutoRemote(s.git.Name, s.key)
	}
	return err
}

// syncDue reports whether a hook should start a sync, and notes that it did. Every stop
// does, since it may be the last.
func (a *attendance) syncDue() bool {
	if a.settings.Sync != config.SyncAuto || a.Subagent != "" || a.Event == OnSubagent && !a.Mute {
		return false
	}
	path, now := filepath.Join(a.dir, autoFile), time.Now()
	info, err := os.Stat(path)
	due := err == nil && (a.Event == OnStop || (a.waking != "" || a.Event == OnPrompt) && now.Sub(info.ModTime()).Abs() > time.Minute)
	return due && os.Chtimes(path, now, now) == nil
}

// unsynced reports whether the settings say that the ledger is shared, and this clone
// has never fetched it.
func (o *op) unsynced() (bool, error) {
	synced, err := o.tx.EverSynced()
	return err == nil && !synced && o.tree.InGit() && o.settings().Shared(), err
}

// suggestSync is for a reader who finds no ledger. Only the network could say whether a
// remote has one, and baton does not use that unasked.
func (l *Ledger) suggestSync(ctx context.Context) {
	if !l.tree.InGit() || store.Exists(l.dir) {
		return
	}
	if _, err := gitremote.Find(ctx, l.tree.Root, l.env, ""); err == nil {
		l.notify("this clone has no ledger yet; if your team shares one, baton sync fetches it")
	}
}
