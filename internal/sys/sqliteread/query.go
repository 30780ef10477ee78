package sqliteread

import "fmt"

// Each calls fn after scanning each row of a query into dest.
func (s Snapshot) Each(query string, args, dest []any, fn func()) error {
	rows, err := s.Tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		fn()
	}
	return rows.Err()
}

// Columns is the set of a table's columns.
type Columns map[string]bool

// Table returns the columns of a table, and fails unless it has those that are needed.
// A view is no table, since a query of one may never end.
func (s Snapshot) Table(name string, needed ...string) (Columns, error) {
	const query = `SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name = ?`
	columns := Columns{}
	var column string
	add := func() { columns[column] = true }
	if err := s.Each(query, []any{name}, []any{&column}, add); err != nil {
		return nil, err
	}
	for _, column := range needed {
		if !columns[column] {
			return nil, fmt.Errorf("it has no %s.%s", name, column)
		}
	}
	return columns, nil
}

// Or returns an expression for a column that may be missing or NULL, and then has the value of fallback.
func (c Columns) Or(column, fallback string) string {
	if !c[column] {
		return fallback
	}
	return "coalesce(" + column + ", " + fallback + ")"
}
