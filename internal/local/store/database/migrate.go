package database

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// schemaVersion is the version of the schema that this baton reads and writes. SQLite keeps a
// database's own as its user_version, which is 0 until the first write has set it up.
const schemaVersion = 4

// oldestReadable is the oldest version on which this baton's queries give the right answers. A reader
// takes such a database as it is, so it neither writes nor copies. Raise it with a migration that changes
// what a query reads. It is a variable so that tests can make readers migrate.
var oldestReadable = 4

// FinishMigration does the part of a migration that SQL cannot do, in the same transaction. Package store sets it.
var FinishMigration = func(*Tx) error { return nil }

var (
	// A new database is made from schema.sql and indexes.sql, which are always of the current version.
	//go:embed schema.sql
	schema string
	//go:embed indexes.sql
	indexes string

	// For each version from 2 on, migrations/NNNN_name.sql leads to it from the one before.
	// A file that was released never changes. docs/format.md says how to add one.
	//go:embed migrations/*.sql
	migrationFiles embed.FS
	// migrations is a variable so that tests can put a slow or a failing script in its place.
	migrations fs.FS = migrationFiles
)

// The reasons for which a transaction that only reads cannot begin. Neither leaves this package.
var (
	errNotSetUp = errors.New("the database is not set up")
	errOutdated = errors.New("the database needs a migration")
)

// checkVersion refuses a version that no migration leads from.
func checkVersion(dir string, version int) error {
	switch {
	case version > schemaVersion:
		return fmt.Errorf("the ledger in %s has format %d, and this baton knows up to %d; upgrade baton",
			dir, version, schemaVersion)
	case version < 0:
		return fmt.Errorf("%w: the database claims to have format %d", ErrDamaged, version)
	}
	return nil
}

// version returns the version of the database's schema, which is at most [schemaVersion].
func (tx *Tx) version() (int, error) {
	var version int
	if _, err := tx.Row(`PRAGMA user_version`, nil, &version); err != nil {
		return 0, err
	}
	return version, checkVersion(tx.dir, version)
}

func (tx *Tx) requireReadableSchema() error {
	version, err := tx.version()
	switch {
	case err != nil:
		return err
	case version == 0:
		return errNotSetUp
	case version < oldestReadable:
		return errOutdated
	}
	return nil
}

// migrate sets up a new database, or brings an older one up to date. The version is read and raised in
// the transaction that makes the changes, so they happen once, and a crash leaves all of them or none.
func (tx *Tx) migrate() error {
	version, err := tx.version()
	switch {
	case err != nil:
		return err
	case version == schemaVersion:
		return nil
	case version == 0:
		tx.IsNew = true
		err = tx.Script(schema + indexes)
	default:
		tx.MigratedFrom = version
		err = tx.migrateFrom(version)
	}
	if err != nil {
		return err
	}
	return tx.Script(fmt.Sprintf(`PRAGMA user_version = %d`, schemaVersion))
}

func (tx *Tx) migrateFrom(version int) error {
	for next := version + 1; next <= schemaVersion; next++ {
		script, err := migrationTo(next)
		if err != nil {
			return err
		}
		if err := tx.Script(script); err != nil {
			return fmt.Errorf("the migration to format %d failed: %w", next, err)
		}
	}
	return FinishMigration(tx)
}

// migrationTo returns the script that leads to a version.
func migrationTo(version int) (string, error) {
	names, err := fs.Glob(migrations, fmt.Sprintf("migrations/%04d_*.sql", version))
	if err != nil {
		return "", err
	}
	if len(names) != 1 {
		return "", fmt.Errorf("this baton was built with %d migrations to format %d", len(names), version)
	}
	script, err := fs.ReadFile(migrations, names[0])
	return string(script), err
}

// ResetIndexes makes the tables of indexes.sql anew, which leaves them empty.
func (tx *Tx) ResetIndexes() error { return tx.Script(indexes) }
