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

// ServerFile holds the address and the token of the server that the clone has joined.
const ServerFile = "server"

// Joined returns the server that the clone has joined, or a zero one if it has joined none.
func Joined(l *txn.Ledger) (upstream.Server, error) {
	path := filepath.Join(l.StoreDir, ServerFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return upstream.Server{}, nil
	}
	if err != nil {
		return upstream.Server{}, err
	}
	var s upstream.Server
	if err := json.Unmarshal(data, &s); err != nil || s.URL == "" {
		return s, fmt.Errorf("%s is damaged; remove it, and run baton sync with the server's address", path)
	}
	return s, nil
}

// serverFor returns the server that a sync is with, or a zero one if it is with git.
func serverFor(l *txn.Ledger, opts Options) (upstream.Server, error) {
	name := opts.Remote
	if opts.Auto {
		name, _ = autoRemote(l)
	}
	if name != "" && !upstream.IsURL(name) {
		return upstream.Server{}, nil
	}
	server, err := Joined(l)
	if err != nil {
		return server, err
	}
	if name == "" {
		if named := l.LoadSettings().Server; server.URL == "" && named != "" {
			return server, ledger.Refusedf("the settings name a server, which this clone has not joined; "+
				"if you trust it, run: BATON_TOKEN=… baton sync %s", named)
		}
		return server, nil
	}
	address, err := upstream.Address(name)
	if err != nil {
		return server, err
	}
	if address != server.URL {
		server = upstream.Server{URL: address}
	}
	// The variable counts only where the caller gave the address. Otherwise it may be
	// meant for another server, or another role.
	if !opts.Auto {
		server.Token = cmp.Or(strings.TrimSpace(l.Env.Get("BATON_TOKEN")), server.Token)
	}
	return server, nil
}

// agree reports whether the clone has joined the server or is to, and whether hooks are to sync with it
// from now on. Even a pull needs a yes if the clone has shared events, since the server's reviewers
// change what they count for.
func (x *ServerSync) agree(ctx context.Context, opts Options) (joins, auto bool, _ error) {
	joined, offersAuto, err := x.standing()
	if err != nil {
		return false, false, err
	}
	offersAuto = offersAuto && !opts.PullOnly
	if joined && !offersAuto {
		return true, false, nil
	}
	d, err := readDisclosure(ctx, x.Ledger, x.Server.URL, x.Server.URL, true)
	if err != nil {
		return false, false, err
	}
	if opts.PullOnly && len(d.Entries) == 0 {
		return false, false, nil
	}
	yes := false
	if opts.Agree != nil && x.Actor.Client == "" && !opts.Auto {
		yes, err = opts.Agree(d)
		if err != nil {
			return false, false, err
		}
	}
	if !yes && !joined {
		return false, false, ledger.Refusedf("nobody has agreed that this clone joins that server; " +
			"baton sync with its address, in a terminal, shows what that means, and asks")
	}
	return true, offersAuto && yes, nil
}

// standing reports whether the clone has joined the server, and whether the settings want hooks to sync
// with it though nobody has agreed to that.
func (x *ServerSync) standing() (joined, offersAuto bool, _ error) {
	had, err := Joined(x.Ledger)
	autoName, _ := autoRemote(x.Ledger)
	return had.URL == x.Server.URL, autoName != x.Server.URL && x.LoadSettings().Sync == config.SyncAuto, err
}

// join keeps the server's address and token. With auto it also lets hooks sync with the server.
func (x *ServerSync) join(auto bool) error {
	if had, _ := Joined(x.Ledger); had != x.Server {
		data, err := json.Marshal(x.Server)
		if err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(x.StoreDir, ServerFile), data); err != nil {
			return store.Explain(x.StoreDir, err)
		}
		if had.URL == x.Server.URL {
			x.Notify("this clone now keeps the new token, where agents can read it")
		} else if x.LoadSettings().Server == "" {
			x.Notify("so that other clones claim their effects there too, commit the line server = %q at the top of %s",
				x.Server.URL, config.ProjectFile)
		}
	}
	if !auto {
		return nil
	}
	return setAutoRemote(x.Ledger, x.Server.URL, x.key())
}
