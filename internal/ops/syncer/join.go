package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/upstream"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/atomicfile"
)

// This file is how a clone joins a server: somebody names its address and agrees. No setting
// does that, so a tracked file cannot have the ledger or a token sent anywhere.

// serverFile holds the address and the token of the server that the clone has joined.
const serverFile = "server"

// Joined returns that server, or a zero one.
func Joined(l *txn.Ledger) (s upstream.Server, err error) {
	path := filepath.Join(l.StoreDir, serverFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil && (json.Unmarshal(data, &s) != nil || s.URL == "") {
		err = fmt.Errorf("%s is damaged; remove it, and run baton sync with the server's address", path)
	}
	return s, err
}

// serverFor returns the server that a sync is with, or a zero one if it is with git.
func serverFor(l *txn.Ledger, opts SyncOptions) (s upstream.Server, err error) {
	name := opts.Remote
	if opts.Auto {
		name, _ = autoRemote(l)
	}
	if name != "" && !upstream.IsURL(name) {
		return s, nil
	}
	if s, err = Joined(l); err != nil {
		return s, err
	}
	if name != "" {
		if name, err = upstream.Address(name); err != nil {
			return s, err
		}
		if name != s.URL {
			s = upstream.Server{URL: name}
		}
	} else if named := l.LoadSettings().Server; s.URL == "" && named != "" {
		return s, ledger.Refusedf("the settings name a server, which this clone has not joined; if you trust it, run: BATON_TOKEN=… baton sync %s", named)
	}
	if name != "" && !opts.Auto { // otherwise the variable may be meant for another server, or another role
		s.Token = cmp.Or(strings.TrimSpace(l.Env.Get("BATON_TOKEN")), s.Token)
	}
	return s, nil
}

func syncServer(ctx context.Context, l *txn.Ledger, server upstream.Server, opts SyncOptions) (Synced, error) {
	x := newExchange(l, server)
	x.newReviewers = opts.NewReviewers
	switch {
	case server.Token == "":
		return x.Synced, ledger.Invalidf("a server needs a token; put the one that its admin gave you in BATON_TOKEN")
	case opts.Repair:
		return x.Synced, ledger.Invalidf("only the refs of a git remote can be repaired")
	}
	joins, auto, err := x.agree(ctx, opts)
	if err != nil {
		return x.Synced, err
	}
	if err = x.Pull(ctx); err == nil && joins { // the address and the token are good
		err = x.join(auto)
	}
	if err == nil && !joins {
		l.Notify("this clone has only pulled; it joins the server, and claims effects there, once you sync without --pull")
	}
	if err == nil && !opts.PullOnly {
		err = x.push(ctx)
	}
	return x.Synced, cannotSync(server.URL, err)
}

// agree reports whether the clone has joined the server or is to, and whether hooks are to sync with it
// from now on. Even a pull needs a yes if the clone has shared events, since the server's reviewers
// change what they count for.
func (x *exchange) agree(ctx context.Context, opts SyncOptions) (joins, auto bool, err error) {
	had, err := Joined(x.Ledger)
	if err != nil {
		return false, false, err
	}
	name, _ := autoRemote(x.Ledger)
	joins, auto = had.URL == x.Server.URL, name != x.Server.URL && x.LoadSettings().Sync == config.SyncAuto && !opts.PullOnly
	if joins && !auto {
		return true, false, nil
	}
	var d Disclosure
	err = x.Read(ctx, func(tx *txn.Tx) (err error) {
		d, err = disclosure(tx, x.Server.URL, x.Server.URL, true)
		return err
	})
	if err != nil || opts.PullOnly && len(d.Entries) == 0 {
		return false, false, err
	}
	yes := false
	if opts.Agree != nil && x.Actor.Client == "" && !opts.Auto {
		yes, err = opts.Agree(d)
	}
	if err == nil && !yes && !joins {
		err = ledger.Refusedf("nobody has agreed that this clone joins that server; baton sync with its address, in a terminal, shows what that means, and asks")
	}
	return true, auto && yes, err
}

func (x *exchange) join(auto bool) error {
	if had, _ := Joined(x.Ledger); had != x.Server {
		data, err := json.Marshal(x.Server)
		if err == nil {
			err = atomicfile.Write(filepath.Join(x.StoreDir, serverFile), data)
		}
		if err != nil {
			return store.Explain(x.StoreDir, err)
		}
		if had.URL == x.Server.URL {
			x.Notify("this clone now keeps the new token, where agents can read it")
		} else if x.LoadSettings().Server == "" {
			x.Notify("so that other clones claim their effects there too, commit the line server = %q at the top of %s", x.Server.URL, config.ProjectFile)
		}
	}
	if !auto {
		return nil
	}
	return setAutoRemote(x.Ledger, x.Server.URL, x.key())
}
