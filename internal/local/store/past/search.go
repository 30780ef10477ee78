package past

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/rank"
)

// A Filter narrows a search of exchanges. Its zero value is for all.
type Filter struct {
	By           rank.Speaker
	Client       string
	Since, Until time.Time // the exchange lasted until Since or later, and began before Until
	// Path is a file or a folder, from the top of the worktree, that the exchange changed.
	Path string
	// Task is the id of the task of its session.
	Task string
}

// onPath is the condition for an exchange that changed the file or the folder ?1.
const onPath = `(?1 IN ('', '.') AND (?1 = '' OR length(files) > 2)
	OR instr(files, char(10) || ?1 || char(10)) OR instr(files, char(10) || ?1 || '/'))`

// Exchanges is the exchanges that a filter selects. It is a [rank.Index].
type Exchanges struct {
	x  Index
	by rank.Speaker
	// only is the ids of those that are selected, or nil if all are.
	only  map[int64]bool
	count int
	last  int64 // the highest id
}

// Select returns the exchanges that f selects.
func (x Index) Select(f Filter) (*Exchanges, error) {
	e := &Exchanges{x: x, by: f.By}
	const counts = `SELECT (SELECT count(*) FROM exchanges), (SELECT coalesce(max(n), 0) FROM exchanges)`
	if _, err := x.db.Row(counts, nil, &e.count, &e.last); err != nil || f == (Filter{By: f.By}) {
		return e, err
	}
	until := int64(math.MaxInt64)
	if !f.Until.IsZero() {
		until = f.Until.Unix()
	}
	ids, err := x.numbers(`SELECT e.n FROM exchanges e JOIN sessions s ON s.n = session
		WHERE `+onPath+` AND ?2 IN ('', client) AND ?3 IN ('', task) AND until >= ?4 AND at < ?5`,
		f.Path, f.Client, f.Task, f.Since.Unix(), until)
	e.only = map[int64]bool{}
	for _, id := range ids {
		e.only[id] = true
	}
	return e, err
}

// Count implements [rank.Index]. It counts those that are not selected too, which weighs words the same.
func (e *Exchanges) Count() (int, error) { return e.count, nil }

// Having implements [rank.Index].
func (e *Exchanges) Having(stems []string, prefix bool, limit int) (found []rank.Posting, total int, err error) {
	if e.only != nil || e.by != "" {
		limit = math.MaxInt32 // the newest may all be of those that are not selected
	}
	end := `"`
	if prefix {
		end = `"*`
	}
	rowids, err := e.x.matches("exchange_stems", `"`+strings.Join(stems, end+` "`)+end, limit)
	last := int64(0)
	for _, rowid := range rowids {
		id := rowid >> idShift
		if id != last {
			total++
		}
		last = id
		isRepeat := len(found) > 0 && found[len(found)-1].ID == id
		isWanted := e.by == "" || (e.by == rank.Agent) == (rowid&agentBit != 0)
		if !isRepeat && isWanted && (e.only == nil || e.only[id]) {
			found = append(found, rank.Posting{ID: id, Size: usualSizes[rowid>>sizeShift%sizes]})
		}
	}
	if len(rowids) == limit { // the older ones have it about as often
		total = max(limit+1, int(int64(total)*e.last/(e.last-last+1)))
	}
	return found, total, err
}

// matches returns the highest rowids of a full-text table that match a query, in descending order.
// Stems have only letters and digits, so they are safe between its quotes.
func (x Index) matches(table, match string, limit int) ([]int64, error) {
	var list string // one string costs far less than as many rows
	_, err := x.db.Row(`SELECT coalesce(group_concat(rowid), '') FROM
		(SELECT rowid FROM `+table+` WHERE `+table+` MATCH ? ORDER BY rowid DESC LIMIT ?)`, []any{match, limit}, &list)
	if err != nil || list == "" {
		return nil, err
	}
	rowids := make([]int64, 0, strings.Count(list, ",")+1)
	for number := range strings.SplitSeq(list, ",") {
		rowid, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return nil, err
		}
		rowids = append(rowids, rowid)
	}
	return rowids, nil
}

// Spans returns where the exchanges with some ids are.
func (x Index) Spans(ids []int64) ([]Span, error) {
	return x.spans(`SELECT session, first, last, request FROM exchanges WHERE n IN (SELECT value FROM json_each(?))`,
		jsonList(ids))
}

// SpanAt returns where the exchange is that holds a step. It has no First if the index has none.
func (x Index) SpanAt(session int64, seq int) (Span, error) {
	found, err := x.spans(`SELECT session, first, last, request FROM exchanges
		WHERE session = ?1 AND first <= ?2 AND last >= ?2`, session, seq)
	if len(found) == 0 {
		return Span{}, err
	}
	return found[0], err
}

// Changing returns the numbers of the sessions that changed a file, or one below a folder, the latest first.
func (x Index) Changing(path string) ([]int64, error) {
	return x.numbers(`SELECT session FROM exchanges WHERE `+onPath+` GROUP BY session ORDER BY max(until) DESC`, path)
}

func jsonList(numbers []int64) string {
	list := make([]string, len(numbers))
	for i, n := range numbers {
		list[i] = strconv.FormatInt(n, 10)
	}
	return "[" + strings.Join(list, ",") + "]"
}
