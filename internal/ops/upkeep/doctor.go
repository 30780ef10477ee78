// Package upkeep sets a project up and keeps it sound: init, doctor, fsck, backup, restore and curate.
package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// A Diagnosis is the result of [Doctor].
type Diagnosis struct {
	OK       bool      `json:"ok"` // no finding is a problem
	Findings []Finding `json:"findings"`
}

// A Finding is one thing that was looked at.
type Finding struct {
	Subject string `json:"subject"` // an agent's name, ledger, server, settings or hooks
	Level   string `json:"level"`   // ok, warning or problem
	Text    string `json:"text"`
	Fix     string `json:"fix,omitempty"`
}

func (d *Diagnosis) add(subject, level, fix, format string, args ...any) {
	d.Findings, d.OK = append(d.Findings, Finding{subject, level, fmt.Sprintf(format, args...), fix}), d.OK && level != "problem"
}

// Doctor checks each client's wiring, whether its hooks fire, the settings and the
// ledger. It changes nothing, runs no client and contacts no server.
func Doctor(ctx context.Context, l *txn.Ledger) Diagnosis {
	d := Diagnosis{OK: true}
	checkClients(l, &d)
	checkLedger(ctx, l, &d)
	checkServer(l, &d)
	if _, err := config.Load(l.Tree.Root, l.Env.Get); err != nil {
		d.add("settings", "problem", "mend the file", "%v", err)
	}
	for _, key := range config.Unknown(l.Tree.Root, l.Env.Get) {
		d.add("settings", "warning", "check its spelling, or upgrade baton", "%s is unknown", key)
	}
	if _, ignored := config.ReviewInClient(l.Tree.Root, l.Tree.InGit(), l.Env.Get); ignored != nil {
		d.add("settings", "warning", "remove it from that file", "%v", ignored)
	}
	checkFaults(l, &d)
	return d
}

func checkClients(l *txn.Ledger, d *Diagnosis) {
	now, fired := time.Now(), hooklog.Log(l.StoreDir).LastFired()
	sessions := agent.Recent(l.Env, l.Tree.Root, l.Tree.Owns, now.Add(-txn.LookBack))
	wirings := install.Check(agent.Connectable(), l.Env.Get, l.Tree.Root)
	if !slices.ContainsFunc(wirings, func(w install.Wiring) bool { return w.Found || w.Wired }) {
		d.add("hooks", "warning", "baton init AGENT", "no agent was found, and none is set up")
	}
	for _, w := range wirings {
		for _, p := range w.Problems { // an agent that was never set up may not be wanted
			d.add(w.Client, map[bool]string{true: "problem", false: "warning"}[w.Wired], p.Fix, "%s", p.Text)
		}
		var latest time.Time
		var times []string
		for _, e := range fired {
			if e.Client == w.Client {
				latest, times = txn.Later(latest, e.Time), append(times, e.Event+" "+text.Ago(e.Time, now))
			}
		}
		// A session that began well after the last hook has had none.
		silent := slices.ContainsFunc(sessions, func(s trail.Session) bool { return s.Client == w.Client && s.First.After(latest.Add(time.Minute)) })
		fix := "start " + agent.Title(w.Client) + " at the top of the worktree, and accept its prompts about trust and hooks"
		switch {
		case !w.Wired || !w.Found && times == nil:
		case times == nil:
			d.add(w.Client, "warning", fix, "no hook has fired here yet")
		case silent:
			d.add(w.Client, "warning", fix, "its latest session fired no hook; before that: %s", strings.Join(times, ", "))
		default:
			d.add(w.Client, "ok", "", "hooks last fired: %s", strings.Join(times, ", "))
		}
	}
}

// mostChecked is how many events the doctor checks whole, which takes seconds.
const mostChecked = 20_000

const restoreIt = "baton fsck lists the faults; baton restore brings back what a backup has"

func checkLedger(ctx context.Context, l *txn.Ledger, d *Diagnosis) {
	switch events, whole, err := store.Glance(ctx, l.StoreDir); {
	case err != nil || events <= mostChecked:
		checkRecord(ctx, l, d)
	case !whole:
		d.add("ledger", "problem", restoreIt, "the record is damaged: the last events that this clone wrote are missing")
	default:
		d.add("ledger", "ok", "", "%s in %s; none is cut off, and it is too large to check here, which baton fsck does", text.Count(int(events), "event"), l.StoreDir)
	}
	_ = l.Transact(ctx, store.Read, func(tx *txn.Tx) error { // a fault in reading is reported above
		jump, err := tx.ClockJump()
		if jump != "" {
			d.add("ledger", "warning", "set the clock, if it is wrong", "%s", jump)
		}
		return err
	})
	if _, err := signer.Load(l.StoreDir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.add("ledger", "problem", "do as that says; teammates who check your envelopes then need the new one, from baton key", "%v", err)
	}
	if waiting := l.WaitingRequests(ctx); len(waiting) > 0 {
		d.add("ledger", "warning", "run baton log outside the sandbox", "the spool holds %s", text.Count(len(waiting), "write"))
	}
}

func checkRecord(ctx context.Context, l *txn.Ledger, d *Diagnosis) {
	switch r, err := Fsck(ctx, l, false); {
	case err != nil:
		d.add("ledger", "problem", "do as that says; baton sync or baton restore then brings back what another copy has", "%v", err)
	case !store.Exists(l.StoreDir):
		d.add("ledger", "ok", "", "there is none yet; the first hook or entry starts it in %s", l.StoreDir)
	case !r.OK && slices.ContainsFunc(r.Faults, func(f Fault) bool { return !f.Repairable }):
		d.add("ledger", "problem", restoreIt, "the record is damaged: %s", r.Faults[0].Text)
	case !r.OK:
		d.add("ledger", "problem", "baton fsck --repair", "its indexes are wrong: %s", r.Faults[0].Text)
	case r.Newer > 0:
		d.add("ledger", "warning", "upgrade baton", "%s of a newer format cannot be read", text.Count(r.Newer, "event"))
	default:
		d.add("ledger", "ok", "", "%s and %s in %s", text.Count(r.Events, "event"), text.Count(r.Entries, "entry"), l.StoreDir)
	}
}

func checkServer(l *txn.Ledger, d *Diagnosis) {
	named := l.LoadSettings().Server
	switch s, err := syncer.Joined(l); {
	case err != nil:
		d.add("server", "problem", "join the server again", "%v", err)
	case s.URL != "":
		d.add("server", "ok", "", "this clone has joined %s; baton sync --pull shows whether it answers", s.URL)
	case named != "":
		d.add("server", "warning", "if you trust it, run baton sync with that address, and a token in BATON_TOKEN",
			"the settings name %q, which this clone has not joined, so baton once refuses to run", named)
	}
}

// checkFaults lists the latest few kinds of fault of the last week.
func checkFaults(l *txn.Ledger, d *Diagnosis) {
	now := time.Now()
	for _, log := range []hooklog.Log{hooklog.Log(l.StoreDir), hooklog.User(l.Env.Get)} {
		faults := log.Faults(now.Add(-txn.LookBack))
		if log != hooklog.Log(l.StoreDir) && store.Exists(l.StoreDir) { // the user's log is of all folders that have no ledger
			faults = slices.DeleteFunc(faults, func(e hooklog.Event) bool { return !strings.Contains(e.Text, l.Tree.Root) })
		}
		for shown := 0; len(faults) > 0 && shown < 5; shown++ {
			e, before := faults[0], len(faults)
			faults = slices.DeleteFunc(faults, func(other hooklog.Event) bool { return other.Text == e.Text })
			d.add("hooks", "warning", "if it goes on, run the hook by hand to see more; the log is "+log.Path(),
				"hook error at %s %s, %s (%s): %s", e.Client, e.Event, text.Ago(e.Time, now), text.Count(before-len(faults), "time"), e.Text)
		}
	}
}
