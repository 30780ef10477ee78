package hub

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/baton/baton/internal/sys/filelock"
	"github.com/baton/baton/internal/sys/gitignore"
)

// The options of the connections that read, and of the one that writes.
const (
	readerOptions = "mode=ro"
	writerOptions = "_pragma=synchronous(full)&_pragma=fullfsync(on)&_pragma=secure_delete(on)" +
		"&_pragma=foreign_keys(on)&_txlock=immediate"
)

func openSQLite(ctx context.Context, path string) (*Hub, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := gitignore.AddFiles(path, "", "-*", ".*"); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", sqliteURI(path, readerOptions))
	if err != nil {
		return nil, err
	}
	writer, err := sql.Open("sqlite", sqliteURI(path, writerOptions))
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	writer.SetMaxOpenConns(1)
	h := &Hub{db: db, writer: writer}
	if err := h.prepareFile(ctx, path); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func sqliteURI(path, options string) string {
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), // a drive letter needs the slash too
		RawQuery: "_pragma=busy_timeout(30000)&" + options,
	}
	return uri.String()
}

// prepareFile makes an SQLite file private and puts it in WAL mode. SQLite does not
// wait for its turn to do that, so processes take turns by a lock beside it.
func (h *Hub) prepareFile(ctx context.Context, path string) error {
	unlock, err := filelock.Lock(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	_, err = h.writer.ExecContext(ctx, `PRAGMA journal_mode = wal`)
	return err
}
