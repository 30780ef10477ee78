package syncer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

// TestFiveClonesTakeNothingBack has a team write, judge, redact and settle, while at random its clones sync, join
// a server, list reviewers and restore backups, and the server is restored too. After every step it checks, in each
// clone, on the git remote and on the server, that:
//
//   - erased text has not come back, and what was erased before it left its clone is nowhere;
//   - nothing that was rejected or closed is live again, and no rule has become a proposal;
//   - an action that is known to be done stays done, and no other is called done.
//
// At the end, all clones agree on whatever the reviewers have judged. A subtest's name is its seed.
func TestFiveClonesTakeNothingBack(t *testing.T) {
	const steps = 120
	seeds := 1
	if longtest.Wanted() {
		seeds = 8
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, uint64(seed))
			for step := range steps {
				w.step(step > steps/4)
				w.check()
			}
			w.comeToRest()
		})
	}
}

// A world is a team with a git remote and a server, and all that has been seen in it.
type world struct {
	*testing.T
	*rand.Rand
	team          opstest.Team
	server        *opstest.Server
	serverBackups []opstest.ServerBackup
	members       []*member
	things        []*thing
	happened      map[string]bool // by key
	// seen has, for each place, each entry as it last was there.
	seen     map[string]map[string]view.Entry
	onRemote map[string]bool // for each word that has been on the git remote, whether it still is
	changed  *member         // the one whose ledger the last step may have changed
}

type member struct {
	*opstest.Project
	name    string
	joined  bool
	backups [][]byte
}

// A thing is an entry, which only the people and agents of its own clone judge. Anybody may redact it.
type thing struct {
	id, word string
	owner    *member
	mayBeOut bool // its clone has contacted another since it was added
	keptBack bool // it was erased before that
	// disputed says that a person only asked for it to be erased, or was turned down. So clones may share it again.
	disputed bool
	approved bool // by a reviewer, who may not have seen that it was withdrawn
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		T: t, Rand: rand.New(rand.NewPCG(seed, 17)), team: opstest.NewTeam(t, 5), server: opstest.NewServer(t),
		happened: map[string]bool{}, seen: map[string]map[string]view.Entry{}, onRemote: map[string]bool{},
	}
	for i, p := range w.team.Clones {
		w.members = append(w.members, &member{Project: p, name: fmt.Sprint("clone ", i)})
	}
	return w
}

func pick[T any](r *rand.Rand, list []T) (T, bool) {
	if len(list) == 0 {
		return *new(T), false
	}
	return list[r.IntN(len(list))], true
}

// step makes one move. Before the team is grown, it has neither reviewers nor a server.
func (w *world) step(grown bool) {
	moves := []struct {
		name   string
		weight int
		early  bool
		play   func(*member) error
	}{
		{"add", 7, true, w.add},
		{"judge", 7, true, w.judge},
		{"redact", 3, true, w.redact},
		{"begin an effect", 2, true, w.begin},
		{"settle", 3, true, w.settle},
		{"sync through git", 6, true, w.syncGit},
		{"back up or restore", 2, true, w.backUpOrRestore},
		{"list reviewers", 1, false, w.listReviewers},
		{"sync with the server", 4, false, w.syncServer},
		{"approve all on the server", 1, false, w.approveAll},
		{"back up or restore the server", 2, false, w.backUpOrRestoreServer},
	}
	move, _ := pick(w.Rand, moves)
	for w.IntN(7) >= move.weight || !move.early && !grown {
		move, _ = pick(w.Rand, moves)
	}
	w.changed, _ = pick(w.Rand, w.members)
	err := move.play(w.changed)
	w.Log(w.changed.name, move.name, err)
	if err != nil && !errors.Is(err, ops.ErrRefused) && !errors.Is(err, ops.ErrNotFound) {
		w.Fatal(err)
	}
}

func (w *world) anybody(m *member) *txn.Ledger {
	if w.IntN(3) == 0 {
		return m.Person()
	}
	return m.Agent("codex", "s1")
}

func (w *world) add(m *member) error {
	word := fmt.Sprintf("zq%dqz", len(w.things))
	d := opstest.Draft([]string{"decision", "constraint", "note"}[w.IntN(3)], word)
	d.Project = true
	e, _, err := entries.Add(w.Context(), w.anybody(m), d)
	w.things = append(w.things, &thing{id: e.ID, word: word, owner: m})
	return err
}

func (w *world) judge(*member) (err error) {
	it, ok := pick(w.Rand, w.things)
	if !ok {
		return nil
	}
	m := it.owner
	w.changed = m
	if status := m.Show(it.id).Status; status != "current" && status != "proposed" {
		return nil
	}
	switch w.IntN(4) {
	case 0:
		_, err = entries.Close(w.Context(), w.anybody(m), it.id, "over")
	case 1:
		it.disputed = it.disputed || len(m.Show(it.id).Challenges) > 0
		_, err = entries.Reject(w.Context(), m.Person(), "no", it.id)
	default:
		_, err = entries.Approve(w.Context(), m.Person(), it.id)
	}
	return err
}

func (w *world) redact(m *member) error {
	it, ok := pick(w.Rand, w.things)
	if !ok {
		return nil
	}
	if w.IntN(2) == 0 {
		m = it.owner
		w.changed = m
	}
	e, err := entries.Redact(w.Context(), m.Person(), it.id)
	if errors.Is(err, ops.ErrNotFound) {
		return err
	}
	if err != nil || e.Status != "redacted" {
		w.Fatalf("a person could not erase from %s: it is %s, error %v", m.name, e.Status, err)
	}
	it.keptBack = it.keptBack || !it.mayBeOut
	it.disputed = it.disputed || m != it.owner && len(opstest.Must(entries.Reviewers(w.Context(), m.Person()))) > 0
	return nil
}

// contacts notes that a clone may be about to send what it has.
func (w *world) contacts(m *member) {
	for _, it := range w.things {
		it.mayBeOut = it.mayBeOut || it.owner == m
	}
}

func (w *world) begin(m *member) error {
	w.contacts(m)
	key := fmt.Sprint("mail-", len(w.happened))
	_, err := effects.Begin(w.Context(), m.Agent("codex", "s1"), effects.Intent{Key: key})
	w.happened[key] = false
	return err
}

// settle has an agent report an effect as done, or a person who has no such report guess that it was not.
func (w *world) settle(m *member) error {
	e, ok := pick(w.Rand, opstest.Must(effects.List(w.Context(), m.Person())))
	if !ok || e.State == "done" {
		return nil
	}
	w.contacts(m)
	if w.IntN(2) == 0 {
		_, err := effects.Settle(w.Context(), m.Person(), e.Key, "not-done", "")
		return err
	}
	w.happened[e.Key] = true
	_, err := effects.Settle(w.Context(), m.Agent("codex", "s1"), e.Key, "done", "")
	return err
}

// sync takes the server's reviewers wherever they meet others.
func (w *world) sync(m *member, remote string) error {
	w.contacts(m)
	l := m.Open(txn.Options{Terminal: true}, "BATON_TOKEN="+w.server.Tokens[hub.Agent])
	opts := syncer.Options{Remote: remote, Agree: opstest.Yes, NewReviewers: true}
	s, err := syncer.Sync(w.Context(), l, opts)
	if errors.Is(err, ops.ErrRefused) {
		opts.Trust = items[entries.Key](w, "/reviewers")[0].Fingerprint
		s, err = syncer.Sync(w.Context(), l, opts)
	}
	if err != nil || len(s.SetAside) > 0 {
		w.Fatalf("%s: %+v, %v", m.name, s, err)
	}
	return nil
}

func (w *world) syncGit(m *member) error { return w.sync(m, "origin") }

func (w *world) syncServer(m *member) error {
	m.joined = true
	return w.sync(m, w.server.URL)
}

func (w *world) listReviewers(*member) error {
	lead := w.members[0]
	w.changed = lead
	if len(opstest.Must(entries.Reviewers(w.Context(), lead.Person()))) > 0 {
		return nil
	}
	return entries.AddReviewer(w.Context(), lead.Person(), lead.SSHKey().Public)
}

func (w *world) backUpOrRestore(m *member) error {
	if len(w.seen[m.name]) == 0 {
		return nil
	}
	backup, ok := pick(w.Rand, m.backups)
	if !ok || w.IntN(2) == 0 {
		m.backups = append(m.backups, m.Backup(upkeep.BackupOptions{}))
		return nil
	}
	_, err := m.Restore(backup, upkeep.RestoreOptions{})
	return err
}

func (w *world) backUpOrRestoreServer(*member) error {
	backup, ok := pick(w.Rand, w.serverBackups)
	switch {
	case !ok || w.IntN(3) == 0:
		w.serverBackups = append(w.serverBackups, w.server.Backup())
		return nil
	case w.IntN(2) == 0:
		w.server.RestoreDatabase(backup)
	default:
		w.server.RestoreFolder(backup)
	}
	for id, e := range w.seen["the server"] { // other writes since the backup are lost until a clone sends them again
		if e.Status != "redacted" && e.Status != "rejected" && e.Effect == nil {
			delete(w.seen["the server"], id)
		}
	}
	return nil
}

func (w *world) approveAll(*member) error {
	for _, e := range items[view.Entry](w, "/pending?limit=500") {
		w.server.Call(hub.Reviewer, "POST", "/entries/"+e.ID+"/approve", "")
		for _, it := range w.things {
			it.approved = it.approved || it.id == e.ID
		}
	}
	return nil
}

// items returns a list that the server has.
func items[T any](w *world, path string) []T {
	var page struct{ Items []T }
	answer := w.server.Call(hub.Reader, "GET", path, "")
	if err := json.Unmarshal([]byte(strings.TrimPrefix(answer, "200 OK ")), &page); err != nil {
		w.Fatal(answer)
	}
	return page.Items
}

func (m *member) entries() []view.Entry {
	list := opstest.Must(query.Log(m.Context(), m.Person(), view.Filter{All: true, Limit: 500}))
	return append(list, opstest.Must(query.Log(m.Context(), m.Person(), view.Filter{Kind: "effect", Limit: 500}))...)
}

func (w *world) check() {
	w.Helper()
	w.checkPlace(w.changed.name, w.changed.entries(), w.changed.Stored())
	onServer := append(items[view.Entry](w, "/entries?all=true&limit=500"), items[view.Entry](w, "/entries?kind=effect")...)
	w.checkPlace("the server", onServer, w.server.Call(hub.Reader, "GET", "/events", "")+fmt.Sprint(onServer))

	remote := w.team.Hub.Reachable()
	for _, it := range w.things {
		is := strings.Contains(remote, it.word)
		still, was := w.onRemote[it.word]
		if is && (was && !still && !it.disputed || it.keptBack) {
			w.Fatalf("%s was erased, and is on the remote", it.word)
		}
		if is || was {
			w.onRemote[it.word] = is
		}
	}
}

// checkPlace compares a place's entries, and the text that it holds, with what it had before.
func (w *world) checkPlace(place string, list []view.Entry, text string) {
	w.Helper()
	if w.seen[place] == nil {
		w.seen[place] = map[string]view.Entry{}
	}
	seen := w.seen[place]
	now := map[string]view.Entry{}
	for _, e := range list {
		now[e.ID] = e
		if e.Effect != nil {
			w.checkEffect(place, seen[e.ID].Effect, *e.Effect)
			seen[e.ID] = e
		}
	}
	for _, it := range w.things {
		was, is := seen[it.id], now[it.id]
		if (it.keptBack || was.Status == "redacted" || is.Status == "redacted") && strings.Contains(text, it.word) {
			w.Fatalf("%s was erased, and is in %s", it.word, place)
		}
		withdrawn := was.Status == "rejected" || was.Status == "closed"
		if withdrawn && !it.approved && (is.Status == "current" || is.Status == "proposed") {
			w.Fatalf("%s was %s in %s, and is %s", it.word, was.Status, place, is.Status)
		}
		if was.Status == "current" && is.Status == "proposed" {
			w.Fatalf("%s held in %s, and is a proposal", it.word, place)
		}
		if is.ID != "" && was.Status != "redacted" {
			seen[it.id] = is
		}
	}
}

func (w *world) checkEffect(place string, was *view.Effect, is view.Effect) {
	w.Helper()
	happened, named := w.happened[is.Key] // a restored server may lack the key's text
	if is.State == "done" && named && !happened {
		w.Fatalf("%s did not happen, and is done in %s", is.Key, place)
	}
	if was != nil && (was.State == "done" && is.State != "done" || was.State == "not-done" && is.State == "in-doubt") {
		w.Fatalf("%s was %s in %s, and is %s", was.Key, was.State, place, is.State)
	}
}

// comeToRest has all clones join and sync, and a reviewer judge what waits.
func (w *world) comeToRest() {
	for round := range 4 {
		if round == 2 {
			_ = w.approveAll(nil)
			_ = w.approveAll(nil) // a proposal is erased only by a second approval
		}
		for _, w.changed = range w.members {
			_ = errors.Join(w.syncServer(w.changed), w.syncGit(w.changed))
			w.check()
		}
	}
	for _, m := range w.members {
		m.ExpectSound()
		for _, e := range m.entries() {
			want := w.seen["the server"][e.ID]
			if e.Effect != nil && w.happened[e.Effect.Key] != (e.Effect.State == "done") {
				w.Errorf("in %s, %s is %s", m.name, e.Effect.Key, e.Effect.State)
			}
			if e.Unconfirmed == nil && e.Status != want.Status {
				w.Errorf("%s is %s in %s, and %s on the server", e.Text, e.Status, m.name, want.Status)
			}
		}
	}
}
