package upkeep

import (
	"context"
	"errors"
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
	"github.com/baton/baton/internal/ops/stray"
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

// Doctor checks each client's wiring, whether its hooks fire, the settings and the
// ledger. It changes nothing, runs no client and contacts no server.
func Doctor(ctx context.Context, l *txn.Ledger) Diagnosis {
	d := Diagnosis{OK: true}
	checkClients(l, &d)
	checkLedger(ctx, l, &d)
	checkServer(l, &d)
	checkSettings(l, &d)
	checkHookErrors(l, &d)
	return d
}

func checkClients(l *txn.Ledger, d *Diagnosis) {
	now := time.Now()
	fired := hooklog.Log(l.StoreDir).LastFired()
	sessions := agent.Recent(l.Env, l.Tree.Root, l.Tree.Owns, now.Add(-txn.LookBack))
	wirings := install.Check(agent.Connectable(), l.Env.Get, l.Tree.Root)
	if !slices.ContainsFunc(wirings, func(w install.Wiring) bool { return w.Found || w.Wired }) {
		d.warning("hooks", "baton init AGENT", "no agent was found, and none is set up")
	}
	for _, w := range wirings {
		if w.Plugin {
			d.ok(w.Client, "it has baton's plugin")
		}
		for _, p := range w.Doubles {
			d.warning(w.Client, p.Fix, "%s", p.Text)
		}
		for _, p := range w.Problems {
			if w.Wired {
				d.problem(w.Client, p.Fix, "%s", p.Text)
			} else { // an agent that was never set up may not be wanted
				d.warning(w.Client, p.Fix, "%s", p.Text)
			}
		}
		if w.Wired {
			checkHooksFire(d, w, fired, sessions, now)
		}
	}
}

// checkHooksFire compares when a client's hooks last fired with when its sessions began.
func checkHooksFire(d *Diagnosis, w install.Wiring, fired []hooklog.Event, sessions []trail.Session, now time.Time) {
	var latest time.Time
	var times []string
	for _, e := range fired {
		if e.Client == w.Client {
			latest = txn.Later(latest, e.Time)
			times = append(times, e.Event+" "+text.Ago(e.Time, now))
		}
	}
	// A session that began well after the last hook has had none.
	hadNoHook := func(s trail.Session) bool { return s.Client == w.Client && s.First.After(latest.Add(time.Minute)) }
	fix := "start " + agent.Title(w.Client) + " at the top of the worktree, " +
		"and accept its prompts about trust and hooks"
	switch {
	case len(times) == 0 && !w.Found:
		// The client is not installed here, so its hooks cannot have fired.
	case len(times) == 0:
		d.warning(w.Client, fix, "no hook has fired here yet")
	case slices.ContainsFunc(sessions, hadNoHook):
		d.warning(w.Client, fix, "its latest session fired no hook; before that: %s", strings.Join(times, ", "))
	default:
		d.ok(w.Client, "hooks last fired: %s", strings.Join(times, ", "))
	}
}

// maxCheckedEvents is the size of the largest ledger that [Doctor] checks in full. That takes seconds.
const maxCheckedEvents = 20_000

const fixDamage = "baton fsck lists the faults; baton restore brings back what a backup has"

func checkLedger(ctx context.Context, l *txn.Ledger, d *Diagnosis) {
	events, whole, err := store.QuickCheck(ctx, l.StoreDir)
	switch {
	case err != nil || events <= maxCheckedEvents: // the full check explains an error
		checkRecord(ctx, l, d)
	case !whole:
		d.problem("ledger", fixDamage, "the record is damaged: the last events that this clone wrote are missing")
	default:
		d.ok("ledger", "%s in %s; none is cut off, and it is too large to check here, which baton fsck does",
			text.Count(int(events), "event"), l.StoreDir)
	}
	_ = l.Transact(ctx, store.Read, func(tx *txn.Tx) error { // a fault in reading is reported above
		jump, err := tx.ClockJump()
		if jump != "" {
			d.warning("ledger", "set the clock, if it is wrong", "%s", jump)
		}
		return err
	})
	if _, err := signer.Load(l.StoreDir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		const fix = "do as that says; teammates who check your envelopes then need the new one, from baton key"
		d.problem("ledger", fix, "%v", err)
	}
	for _, checkout := range stray.Checkouts(l) {
		checkStrays(ctx, checkout, d)
	}
	if waiting := l.WaitingRequests(ctx); len(waiting) > 0 {
		const fix = "run baton log outside the sandbox"
		d.warning("ledger", fix, "the spool holds %s", text.Count(len(waiting), "write"))
	}
}

func checkStrays(ctx context.Context, l *txn.Ledger, d *Diagnosis) {
	for _, dir := range stray.Inside(l) {
		why, fix := stray.Explain(ctx, l, dir)
		d.warning("ledger", fix, "%s", why)
	}
	for _, n := range stray.Removed(l) {
		why, fix := stray.ExplainRemoved(n)
		d.warning("ledger", fix, "%s", why)
	}
}

// checkRecord sums up what [Fsck] finds in one finding.
func checkRecord(ctx context.Context, l *txn.Ledger, d *Diagnosis) {
	r, err := Fsck(ctx, l, false)
	switch {
	case err != nil:
		const fix = "do as that says; baton sync or baton restore can then bring back any lost events"
		d.problem("ledger", fix, "%v", err)
	case !store.Exists(l.StoreDir):
		d.ok("ledger", "there is none yet; the first hook or entry starts it in %s", l.StoreDir)
	case slices.ContainsFunc(r.Faults, func(f Fault) bool { return !f.Repairable }):
		d.problem("ledger", fixDamage, "the record is damaged: %s", r.Faults[0].Text)
	case !r.OK:
		d.problem("ledger", "baton fsck --repair", "its indexes are wrong: %s", r.Faults[0].Text)
	case r.Newer > 0:
		d.warning("ledger", "upgrade baton", "%s of a newer format cannot be read", text.Count(r.Newer, "event"))
	default:
		d.ok("ledger", "%s and %s in %s", text.Count(r.Events, "event"), text.Count(r.Entries, "entry"), l.StoreDir)
	}
}

func checkServer(l *txn.Ledger, d *Diagnosis) {
	named := l.LoadSettings().Server
	joined, err := syncer.Joined(l)
	switch {
	case err != nil:
		d.problem("server", "join the server again", "%v", err)
	case joined.URL != "":
		d.ok("server", "this clone has joined %s; baton sync --pull shows whether it answers", joined.URL)
	case named != "":
		d.warning("server", "if you trust it, run baton sync with that address, and a token in BATON_TOKEN",
			"the settings name %q, which this clone has not joined, so baton once refuses to run", named)
	}
}

func checkSettings(l *txn.Ledger, d *Diagnosis) {
	if _, err := config.Load(l.Tree.Root, l.Env.Get); err != nil {
		d.problem("settings", "fix the file", "%v", err)
	}
	for _, key := range config.Unknown(l.Tree.Root, l.Env.Get) {
		d.warning("settings", "check its spelling, or upgrade baton", "%s is unknown", key)
	}
	if _, ignored := config.ReviewInClient(l.Tree.Root, l.Tree.InGit(), l.Env.Get); ignored != nil {
		d.warning("settings", "remove it from that file", "%v", ignored)
	}
}

// checkHookErrors reports the recent errors of hooks, from the ledger's log and the user's.
func checkHookErrors(l *txn.Ledger, d *Diagnosis) {
	now := time.Now()
	own := hooklog.Log(l.StoreDir)
	elsewhere := func(e hooklog.Event) bool { return !strings.Contains(e.Text, l.Tree.Root) }
	for _, log := range []hooklog.Log{own, hooklog.User(l.Env.Get)} {
		faults := log.Faults(now.Add(-txn.LookBack))
		if log != own && store.Exists(l.StoreDir) { // the user's log is of all folders that have no ledger
			faults = slices.DeleteFunc(faults, elsewhere)
		}
		reportHookErrors(d, log, faults, now)
	}
}

// reportHookErrors reports the first few different errors, each with how often it came.
func reportHookErrors(d *Diagnosis, log hooklog.Log, faults []hooklog.Event, now time.Time) {
	const maxShown = 5
	var distinct []hooklog.Event
	count := map[string]int{}
	for _, e := range faults {
		if count[e.Text] == 0 {
			distinct = append(distinct, e)
		}
		count[e.Text]++
	}
	fix := "if it goes on, run the hook by hand to see more; the log is " + log.Path()
	for _, e := range distinct[:min(len(distinct), maxShown)] {
		d.warning("hooks", fix, "hook error at %s %s, %s (%s): %s",
			e.Client, e.Event, text.Ago(e.Time, now), text.Count(count[e.Text], "time"), e.Text)
	}
}
