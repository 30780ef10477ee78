package past

import (
	"database/sql"
	"strings"

	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/database"
)

// memories returns those that a condition on m selects, in no order.
func (x Index) memories(where string, args ...any) (list []recall.Memory, err error) {
	query := `SELECT m.session, s.key, s.client, s.task, m.data FROM memories m JOIN sessions s ON s.n = m.session
		WHERE ` + where
	err = x.db.Each(query, args, func(rows *sql.Rows) error {
		var m recall.Memory
		var session int64
		var data sql.RawBytes
		if err := rows.Scan(&session, &m.Session, &m.Client, &m.Task, &data); err != nil {
			return err
		}
		err := database.Decode(data, &m)
		m.Ref = trail.StepRef(session, m.Seq)
		list = append(list, m)
		return err
	})
	return list, err
}

// Rules returns the memories from which [recall.Standing] makes its rules. It takes the latest few
// hundred that last, and the habits of the most sessions.
func (x Index) Rules() ([]recall.Memory, error) {
	return x.memories(`m.n IN (
		SELECT * FROM (SELECT n FROM memories WHERE kind = ?1 ORDER BY n DESC LIMIT 300)
		UNION ALL SELECT * FROM (SELECT n FROM memories WHERE kind = ?2 ORDER BY n DESC LIMIT 100)
		UNION ALL SELECT n FROM (
			SELECT kind, key FROM memories WHERE kind IN (?3, ?4) GROUP BY kind, key
			HAVING min(session) < max(session) ORDER BY count(*) DESC LIMIT 20
		) repeated JOIN memories ON n IN (
			SELECT n FROM memories WHERE kind = repeated.kind AND key = repeated.key ORDER BY session DESC LIMIT 10))`,
		string(recall.Lasting), string(recall.Change), string(recall.Habit), string(recall.NamedCheck))
}

// Fixes returns the latest few memories of what put right an error with one of some signatures.
func (x Index) Fixes(signatures []string) (all []recall.Memory, err error) {
	for _, signature := range signatures {
		const latest = `m.n IN (SELECT n FROM memories WHERE kind = ? AND key = ? ORDER BY session DESC LIMIT 5)`
		found, err := x.memories(latest, string(recall.Fix), signature)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// CountMemories returns how many memories there are.
func (x Index) CountMemories() (n int, err error) {
	_, err = x.db.Row(`SELECT count(*) FROM memories`, nil, &n)
	return n, err
}

// MemoriesHaving returns the ids of the latest memories that have any of some stems.
func (x Index) MemoriesHaving(stems []string, limit int) ([]int64, error) {
	if len(stems) == 0 {
		return nil, nil
	}
	return x.matches("memory_stems", `"`+strings.Join(stems, `" OR "`)+`"`, limit)
}

// Memories returns those with some ids.
func (x Index) Memories(ids []int64) ([]recall.Memory, error) {
	return x.memories(`m.n IN (SELECT value FROM json_each(?))`, jsonList(ids))
}
