package replica

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/local/store"
)

// cacheDB opens the fixture's cache with no regard to its version.
func (f fixture) cacheDB() *sql.DB {
	db := must(sql.Open("sqlite", filepath.Join(f.cacheDir(f.shop), "ledger.db")))
	f.t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestAnOlderCacheIsReadAndThenMigrated(t *testing.T) {
	f := open(t, filepath.Join(t.TempDir(), "hub.db"), t.TempDir())
	f.add("one")
	db := f.cacheDB()
	must(db.Exec(`CREATE INDEX entries_tasks ON entries (clock) WHERE kind = 'task' AND live;
		PRAGMA user_version = 1`))
	f.want("one")
	f.add("two")
	f.want("one", "two")
	var version int
	if err := db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version < 2 {
		t.Errorf("the cache has version %d, error %v", version, err)
	}
}

func TestANewerCacheIsRefused(t *testing.T) {
	f := open(t, filepath.Join(t.TempDir(), "hub.db"), t.TempDir())
	f.add("one")
	must(f.cacheDB().Exec(`PRAGMA user_version = 99`))
	read := f.Reader(f.shop)(t.Context(), func(*store.Tx) error { return nil })
	write := f.Writer(f.shop)(t.Context(), adding("two"))
	for _, err := range []error{read, write} {
		if !strings.Contains(fmt.Sprint(err), "upgrade baton") {
			t.Errorf("got the error %v", err)
		}
	}
}
