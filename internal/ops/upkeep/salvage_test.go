package upkeep_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

const page = 4096 // of SQLite

func TestADamagedDatabaseIsSalvaged(t *testing.T) {
	for name, c := range map[string]struct {
		damage func(db []byte) []byte
		whole  bool // no event or text is touched
	}{
		"the header is gone": {func(db []byte) []byte { clear(db[:page]); return db }, true},
		"the trees' inner pages are gone": {func(db []byte) []byte {
			for at := page; at < len(db); at += page {
				if db[at] == 0x05 || db[at] == 0x02 {
					clear(db[at : at+page])
				}
			}
			return db
		}, true},
		"a page of events is noise": {func(db []byte) []byte {
			at := bytes.Index(db, []byte(`"seq":300,`)) / page * page
			_, _ = rand.NewChaCha8([32]byte{}).Read(db[at : at+page])
			return db
		}, false},
		"the file is cut short": {func(db []byte) []byte { return db[:len(db)*3/4] }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := opstest.NewProject(t)
			long := p.Add(p.Person(), opstest.Draft("note", strings.Repeat("It takes several pages. ", 1000)))
			p.Crowd(600)
			var backup bytes.Buffer
			_, err := upkeep.WriteBackup(t.Context(), p.Person(), &backup, upkeep.BackupOptions{})
			p.Must(err)
			before, err := upkeep.Fsck(t.Context(), p.Person(), false)
			p.Must(err)
			path := filepath.Join(p.Person().StoreDir, "ledger.db")
			db, err := os.ReadFile(path)
			p.Must(err)
			db = c.damage(db)
			p.Must(os.WriteFile(path, db, 0o600))

			if _, err := upkeep.Fsck(t.Context(), p.Person(), false); err == nil || !strings.Contains(err.Error(), "baton fsck --repair") {
				t.Errorf("the damage gives the error %v", err)
			}
			after, err := upkeep.Fsck(t.Context(), p.Person(), true)
			p.Must(err)
			if kept, err := os.ReadFile(filepath.Join(after.Original, "ledger.db")); err != nil || !bytes.Equal(kept, db) {
				t.Errorf("the original was not kept as it was: %v", err)
			}
			if after.OK != c.whole || after.Events < before.Events*2/3 || c.whole && after.Events != before.Events {
				t.Errorf("of %d events: %+v", before.Events, after)
			}
			if d, err := query.Show(t.Context(), p.Person(), long.ID); err != nil || d.Text != long.Text {
				t.Errorf("a long entry is lost: %v", err)
			}
			p.Add(p.Person(), opstest.Draft("note", "After the repair"))
			_, err = upkeep.Restore(t.Context(), p.Person(), &backup, upkeep.RestoreOptions{})
			p.Must(err)
			if r, err := upkeep.Fsck(t.Context(), p.Person(), false); err != nil || !r.OK || r.Events != before.Events+1 {
				t.Errorf("after a restore: %+v, error %v", r, err)
			}
		})
	}
}

func TestALogWithAGapKeepsNoLaterOneBack(t *testing.T) {
	tm := opstest.NewTeam(t, 2)
	p, mate := tm.Clones[0], tm.Clones[1]
	p.Crowd(100)
	path := filepath.Join(p.Person().StoreDir, "ledger.db")
	db, err := os.ReadFile(path)
	p.Must(err)
	clear(db[bytes.Index(db, []byte(`"seq":50,`))/page*page:][:page])
	p.Must(os.WriteFile(path, db, 0o600))
	_, err = upkeep.Fsck(t.Context(), p.Person(), true)
	p.Must(err)
	p.Add(p.Person(), opstest.Draft("note", "After the repair"))
	p.Sync()
	mate.Sync()
	p.Expect(strings.Join(p.Notes, "\n"), "is not sent")
	mate.Expect(mate.Brief(mate.Person()), "After the repair")
}

func TestALostDatabaseDoesNotPassForANewOne(t *testing.T) {
	for name, lose := range map[string]func(string) error{"deleted": os.Remove, "emptied": func(path string) error { return os.Truncate(path, 0) }} {
		t.Run(name, func(t *testing.T) {
			p := opstest.NewProject(t)
			_, err := effects.Begin(t.Context(), p.Person(), effects.Intent{Key: "mail"})
			p.Must(err)
			p.Must(lose(filepath.Join(p.Person().StoreDir, "ledger.db")))

			_, again := effects.Begin(t.Context(), p.Person(), effects.Intent{Key: "mail"})
			_, read := query.Log(t.Context(), p.Person(), view.Filter{})
			for _, err := range []error{again, read} {
				p.Expect(fmt.Sprint(err), "ledger.db is missing or empty", "baton fsck --repair")
			}
			if r, err := upkeep.Fsck(t.Context(), p.Person(), true); err != nil || r.OK || r.Original == "" {
				t.Errorf("the repair gives %+v, error %v", r, err)
			}
			p.Add(p.Person(), opstest.Draft("note", "After the repair"))
		})
	}
}

func TestWhatIsOnlyInTheWALIsSalvaged(t *testing.T) {
	for name, left := range map[string]int64{"with no database": 0, "with a stump of one": page} {
		t.Run(name, func(t *testing.T) {
			p := opstest.NewProject(t)
			p.Add(p.Person(), opstest.Draft("note", "The first"))
			// A reader keeps the next write from the database's own file. The copy is as after a crash.
			var late view.Entry
			crashed := filepath.Join(t.TempDir(), "baton")
			p.Must(store.Read(t.Context(), p.Person().StoreDir, func(*store.Tx) error {
				late = p.Add(p.Person(), opstest.Draft("note", strings.Repeat("It takes several pages. ", 1000)))
				return os.CopyFS(crashed, os.DirFS(p.Person().StoreDir))
			}))
			p.Must(os.Truncate(filepath.Join(crashed, "ledger.db"), left))

			l := p.Open(txn.Options{Terminal: true}, "BATON_DIR="+crashed)
			_, err := upkeep.Fsck(t.Context(), l, true)
			p.Must(err)
			if d, err := query.Show(t.Context(), l, late.ID); err != nil || d.Text != late.Text {
				t.Errorf("it is lost: %v", err)
			}
		})
	}
}

func TestAHooksEventsReachTheDatabasesOwnFile(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("note", "CI is slow on Mondays"))
	s := p.HookedClaude()
	s.User("Make /orders fast")
	s.On(hooks.OnStart)
	s.On(hooks.OnPrompt)
	p.Must(os.Remove(filepath.Join(p.Person().StoreDir, "ledger.db-wal")))
	tasks, err := query.Log(t.Context(), p.Person(), view.Filter{Kind: "task"})
	if err != nil || len(tasks) != 1 {
		t.Errorf("the tasks are %+v, error %v", tasks, err)
	}
}
