package kilo

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/opencode"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// format is opencode's, less the files that opencode itself wrote.
type format struct{ opencode.Format }

// Sessions fails for a database that has neither Kilo's name nor a table of its own.
func (f format) Sessions(tx *sql.Tx, prefix string, since time.Time) ([]trail.Session, error) {
	const query = `SELECT file, EXISTS (SELECT 1 FROM sqlite_master WHERE name GLOB 'kilo_*')
		FROM pragma_database_list WHERE name = 'main'`
	var (
		path     string
		hasTable bool
	)
	if err := tx.QueryRow(query).Scan(&path, &hasTable); err != nil {
		return nil, err
	}
	if !hasTable && !strings.HasPrefix(filepath.Base(path), f.Name) {
		return nil, errors.New("it has none of Kilo's tables")
	}
	return f.Format.Sessions(tx, prefix, since)
}

// firstVersion is the major version at which Kilo's numbers left opencode's behind.
const firstVersion = 7

// Recognizes reports whether data is the start of an export. Only its version tells it from opencode's.
func (f format) Recognizes(data []byte) bool {
	var head struct {
		Info struct {
			Version string `json:"version"`
		} `json:"info"`
	}
	jsonl.Decode(data, &head)
	var major int
	_, err := fmt.Sscanf(head.Info.Version, "%d.", &major)
	return err == nil && major >= firstVersion && f.Format.Recognizes(data)
}
