package store

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// A Query selects entries. Its zero value selects all, newest first.
type Query struct {
	Kinds        []ledger.Kind
	Scopes       []ledger.Scope
	Task         ledger.Hash   // written while working on this task
	OrNoTask     bool          // or on none
	Paths        []string      // about one of these, a folder above, or a file below
	Files        []ledger.Hash // first imported from one of these
	Command      string        // with exactly this command
	Text         string        // with exactly this text
	Key          string        // the versions of the value with this key
	Status       ledger.Status
	Authority    ledger.Authority
	Live         bool
	Withdrawn    bool
	InConflict   bool
	Evidenced    bool // cites evidence
	Pending      bool
	Shared       bool // not private
	Private      bool
	Due          bool // has a due date, or recurs
	ChangedAfter time.Time
	ByWeight     bool // order by weight before age
	Limit        int  // 0 for none
}

// eventTime must be written as in the index events_by_time, or SQLite will not use that.
const eventTime = `rtrim(iif(json_valid(data), data ->> 'time', ''), 'Z')`

// A condition is the terms of a WHERE clause, all of which must hold, and their arguments.
type condition struct {
	terms []string
	args  []any
}

func (c *condition) add(term string, args ...any) {
	c.terms = append(c.terms, term)
	c.args = append(c.args, args...)
}

func (c *condition) addIf(wanted bool, term string, args ...any) {
	if wanted {
		c.add(term, args...)
	}
}

// where returns q as a condition on the table entries, with its arguments.
func (q Query) where() (string, []any) {
	c := condition{terms: []string{"1"}}
	// A "+" keeps SQLite from walking the index of all entries of a kind, when another
	// table selects far fewer.
	kind, scope := "kind", "scope"
	if len(q.Paths) > 0 || q.Evidenced || q.Due || q.byEvents() {
		kind, scope = "+kind", "+scope"
	}
	c.addIf(len(q.Kinds) > 0, kind+" IN "+placeholders(len(q.Kinds)), asArgs(q.Kinds)...)
	c.addIf(len(q.Scopes) > 0, scope+" IN "+placeholders(len(q.Scopes)), asArgs(q.Scopes)...)
	c.addIf(q.Task != "" && !q.OrNoTask, "task = ?", q.Task)
	c.addIf(q.Task != "" && q.OrNoTask, "task IN (?, '')", q.Task)
	const bodyHas = `EXISTS (SELECT 1 FROM bodies WHERE hash = id AND iif(json_valid(data), data ->> ?, '') = ?)`
	c.addIf(q.Text != "", bodyHas, "text", q.Text)
	c.addIf(q.Command != "", bodyHas, "command", q.Command)
	c.addIf(q.Key != "", "kind = 'value' AND state ->> 'key' = ?", ledger.KeyHash(q.Key))
	c.addIf(q.Status != "", "status = ?", q.Status)
	c.addIf(q.Authority != "" && q.Authority != ledger.ByAgent, "+weight > 0") // quicker to test than what follows
	c.addIf(q.Authority != "", "state ->> 'authority' = ?", q.Authority)
	const importedFrom = `instr(state, '"file":') AND state ->> '$.origin.file' IN (SELECT value FROM json_each(?))`
	c.addIf(len(q.Files) > 0, importedFrom, encode(q.Files))
	c.addIf(q.Live, "live")
	c.addIf(q.Withdrawn, "NOT live")
	c.addIf(q.InConflict, "weight = 3 AND state ->> 'conflicts' IS NOT NULL") // as in the index entries_disputed
	c.addIf(q.Evidenced, "id IN (SELECT source FROM links WHERE rel = 'evidence')")
	c.addIf(q.Pending, "pending")
	c.addIf(q.Shared, "NOT private")
	c.addIf(q.Private, "private AND private = 1") // the first admits a partial index, and the second seeks in it
	c.addIf(q.Due, "n IN (SELECT entry FROM dated)")
	if q.byEvents() {
		second := q.ChangedAfter.UTC().Format("2006-01-02T15:04:05")
		c.add("id IN (SELECT entry FROM events WHERE "+eventTime+" >= ?)", second)
	}
	c.addIf(!q.ChangedAfter.IsZero(), "unixepoch(state ->> 'changed', 'subsec') > ?", unixSeconds(q.ChangedAfter))
	if len(q.Paths) > 0 {
		// '0' is the character after '/', so the range is all that is below a path.
		const about = `n IN (SELECT entry FROM paths WHERE path IN (SELECT value FROM json_each(?)) OR ?
			UNION SELECT entry FROM json_each(?) j, paths p WHERE p.path > j.value || '/' AND p.path < j.value || '0')`
		everywhere := slices.Contains(q.Paths, ".")
		c.add(about, encode(withParents(q.Paths)), everywhere, encode(q.Paths))
	}
	return strings.Join(c.terms, " AND "), c.args
}

// unixSeconds returns a time as SQLite's unixepoch does with 'subsec'.
func unixSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

// withParents returns the paths and every folder above them, each once.
func withParents(paths []string) []string {
	var all []string
	for _, p := range paths {
		for p != "." && p != "/" && !slices.Contains(all, p) {
			all = append(all, p)
			p = path.Dir(p)
		}
	}
	return append(all, ".")
}

// byEvents reports whether to find what changed by going through the latest events. For the kinds that
// baton makes itself, going through the entries is quicker, since there are usually fewer of those.
func (q Query) byEvents() bool {
	return !q.ChangedAfter.IsZero() && !slices.ContainsFunc(q.Kinds, ledger.Kind.IsMade)
}

// splitByLiveness returns q as one query for live entries and one for the others, since no index
// by kind has both. It leaves whole a query that a smaller index answers.
func (q Query) splitByLiveness() []Query {
	if q.Live || q.Withdrawn || q.Pending || q.InConflict || q.Private || q.Key != "" || q.byEvents() {
		return []Query{q}
	}
	live, withdrawn := q, q
	live.Live = true
	withdrawn.Withdrawn = true
	switch {
	case q.Status == "":
		return []Query{live, withdrawn}
	case q.Status.Live():
		return []Query{live}
	}
	return []Query{withdrawn}
}

// splitByKindAndScope returns q, which must have kinds, as a query for each kind and scope.
// An index has its entries in order only within one of those.
func (q Query) splitByKindAndScope() []Query {
	var parts []Query
	for kind := range slices.Chunk(q.Kinds, 1) {
		part := q
		part.Kinds = kind
		if len(q.Scopes) == 0 {
			parts = append(parts, part)
		}
		for scope := range slices.Chunk(q.Scopes, 1) {
			part.Scopes = scope
			parts = append(parts, part)
		}
	}
	return parts
}
