package markdown

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/exchange/bridge"
)

const month = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?`

var date = Pattern(`(?i)\b(?:` +
	`((?:19|20)\d\d)[-/._](\d\d?)[-/._](\d\d?)|((?:19|20)\d\d)(\d\d)(\d\d)|` + // 1 to 6: year, month, day
	`(\d\d?)(?:st|nd|rd|th)?[ -]` + month + `,?[ -](\d{4})|` + month + ` (\d\d?)(?:st|nd|rd|th)?,? (\d{4})|` + // 7 to 12
	`(\d\d?)([-/.])(\d\d?)[-/.]((?:19|20)\d\d)` + // 13 to 16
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
		if t, err := time.Parse(layout, strings.Join(parts, " ")); err == nil && !slices.Contains(days, t) {
			days = append(days, t)
		}
	}
	try("2006 1 2", m[1]+m[4], m[2]+m[5], m[3]+m[6])
	if name := m[8] + m[10]; name != "" {
		try("2006 Jan 2", m[9]+m[12], name[:3], m[7]+m[11])
	}
	if try("2006 1 2", m[16], m[15], m[13]); m[14] != "." {
		try("2006 1 2", m[16], m[13], m[15])
	}
	if len(days) != 1 {
		state.Leave(1, "dates that could mean two days, or none (write 2027-01-31)")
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

// Of returns a section's. Under a heading whose date is in doubt, it is zero.
func (d *Dates) Of(s Section) time.Time {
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
