package relay

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Resets returns when a usage limit ends, by the words in which a client told of
// it at now, or the zero time. A time of day with no zone is in now's.
func Resets(message string, now time.Time) time.Time {
	if m := regexp.MustCompile(`\|(\d{10})\b`).FindStringSubmatch(message); m != nil {
		unix, _ := strconv.ParseInt(m[1], 10, 64)
		return within(time.Unix(unix, 0), now)
	}
	m := regexp.MustCompile(`(?i)\b(?:resets?|try again|retry)\b([^\n]{0,80})`).FindAllStringSubmatch(message, -1)
	for i := len(m) - 1; i >= 0; i-- {
		at := after(m[i][1], now)
		if at.IsZero() {
			at = clock(m[i][1], now)
		}
		if at = within(at, now); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

// within keeps a misreading from making a relay wait for months.
func within(at, now time.Time) time.Time {
	if !at.After(now) || at.Sub(now) > 32*24*time.Hour {
		return time.Time{}
	}
	return at
}

// after reads "in 2 hours 5 minutes" or "after 1h2m3.5s".
func after(words string, now time.Time) time.Time {
	span := regexp.MustCompile(`(?i)^\s+(?:in|after)\s+((?:[\d.]+\s*[a-z]+[\s,]*(?:and\s+)?)+)`).FindStringSubmatch(words)
	if span == nil {
		return time.Time{}
	}
	for _, part := range regexp.MustCompile(`(?i)([\d.]+)\s*(ms|[dhms])`).FindAllStringSubmatch(span[1], -1) {
		n, _ := strconv.ParseFloat(part[1], 64)
		unit := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond}[strings.ToLower(part[2])]
		now = now.Add(time.Duration(min(n, 100_000) * float64(unit)))
	}
	return now
}

// clock reads "9pm (Europe/Madrid)", "at 6:04 AM" or "at Apr 16th, 2027 15:22".
func clock(words string, now time.Time) time.Time {
	m := regexp.MustCompile(`(?i)\b(\d\d?)(?::(\d\d))?\s*([ap])m\b|\b(\d\d?):(\d\d)\b`).FindStringSubmatch(words)
	if m == nil {
		return time.Time{}
	}
	hour, _ := strconv.Atoi(m[1] + m[4])
	minute, _ := strconv.Atoi(m[2] + m[5])
	if m[3] != "" {
		hour = hour%12 + map[bool]int{true: 12}[strings.EqualFold(m[3], "p")]
	}
	if zone := regexp.MustCompile(`\(([A-Za-z_]+(?:/[\w+-]+)*)\)`).FindStringSubmatch(words); zone != nil {
		place, err := time.LoadLocation(zone[1])
		if err != nil {
			return time.Time{}
		}
		now = now.In(place)
	}
	at := time.Date(now.Year(), now.Month(), now.Day(), hour, minute, 0, 0, now.Location())
	years, days := 0, 1
	if d := regexp.MustCompile(`\b([A-Z][a-z]{2})[a-z]* (\d\d?)(?:st|nd|rd|th)?[, ]`).FindStringSubmatch(words); d != nil {
		if date, err := time.Parse("Jan 2", d[1]+" "+d[2]); err == nil {
			at, years, days = time.Date(now.Year(), date.Month(), date.Day(), hour, minute, 0, 0, now.Location()), 1, 0
		}
	}
	// Clients round to the minute, so a time that has just passed is not tomorrow's.
	if at = at.Add(time.Minute); at.Before(now.Add(-10 * time.Minute)) {
		at = at.AddDate(years, 0, days)
	}
	return at
}
