package markdown

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
)

// The parts of a date, each of which is one group.
const (
	year   = `((?:19|20)\d\d)`
	number = `(\d\d?)`
	day    = number + `(?:st|nd|rd|th)?`
	month  = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|` +
		`sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?`
)

var date = pattern.Lazy(`(?i)\b(?:` +
	year + `[-/._]` + number + `[-/._]` + number + `|` + // groups 1 to 3: 2027-01-31
	year + `(\d\d)(\d\d)|` + // 4 to 6: 20270131
	day + `[ -]` + month + `,?[ -](\d{4})|` + // 7 to 9: 31 Jan 2027
	month + ` ` + day + `,? (\d{4})|` + // 10 to 12: Jan 31, 2027
	number + `([-/.])` + number + `[-/.]` + year + // 13 to 16: 31.1.2027 or 1/31/2027
	`)(?:\b|T|_)`)

// DateAt returns where the first thing that is spelled like a date starts and ends, or nil.
func DateAt(text string) []int { return date().FindStringIndex(text) }

// Date returns the first date in a text, at midnight UTC, or zero. With dots, the day comes
// first. One that could mean two days, as 01/02/2027 does, or none, is counted as left.
func Date(state *bridge.State, text string) time.Time {
	m := date().FindStringSubmatch(text)
	if m == nil {
		return time.Time{}
	}
	var days []time.Time
	try := func(layout string, parts ...string) {
		if t, err := time.Parse(layout, strings.Join(parts, " ")); err == nil {
			days = append(days, t)
		}
	}
	switch {
	case m[1] != "":
		try("2006 1 2", m[1], m[2], m[3])
	case m[4] != "":
		try("2006 1 2", m[4], m[5], m[6])
	case m[7] != "":
		try("2 Jan 2006", m[7], m[8][:3], m[9])
	case m[10] != "":
		try("Jan 2 2006", m[10][:3], m[11], m[12])
	case m[14] == ".":
		try("2 1 2006", m[13], m[15], m[16])
	default:
		try("2 1 2006", m[13], m[15], m[16])
		try("1 2 2006", m[13], m[15], m[16])
	}
	days = slices.Compact(days)
	if len(days) != 1 {
		state.Omit(1, "dates that could mean two days, or none (write 2027-01-31)")
		return time.Time{}
	}
	return days[0]
}

// Dates gives sections the date of their innermost heading that has one.
type Dates struct {
	State   *bridge.State
	Default time.Time
	seen    map[string]time.Time // so that a doubtful date is counted once
}

// Of returns a section's date. Under a heading whose date is in doubt, it is zero.
func (d *Dates) Of(s outline.Section) time.Time {
	for _, h := range slices.Backward(s.Path) {
		if t, ok := d.seen[h]; ok {
			return t
		}
		if DateAt(h) != nil {
			if d.seen == nil {
				d.seen = map[string]time.Time{}
			}
			d.seen[h] = Date(d.State, h)
			return d.seen[h]
		}
	}
	return d.Default
}
