package relay

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own
)

// Resets returns when a usage limit ends, by the words in which a client told of
// it at now, or the zero time. A time of day with no zone is in now's.
func Resets(message string, now time.Time) time.Time {
	if m := regexp.MustCompile(`\|(\d{10})\b`).FindStringSubmatch(message); m != nil {
		unix, _ := strconv.ParseInt(m[1], 10, 64)
		if at := time.Unix(unix, 0); plausible(at, now) {
			return at
		}
		return time.Time{}
	}
	phrase := regexp.MustCompile(`(?i)\b(?:resets?|try again|retry(?:ing)?)\b([^\n]{0,80})`)
	for _, m := range slices.Backward(phrase.FindAllStringSubmatch(message, -1)) {
		at := parseDelay(m[1], now)
		if at.IsZero() {
			at = parseClock(m[1], now)
		}
		if plausible(at, now) {
			return at
		}
	}
	return time.Time{}
}

// plausible reports whether a limit could end at a time. It keeps a misreading from
// making a relay wait for months.
func plausible(at, now time.Time) bool { return at.After(now) && at.Sub(now) <= 32*24*time.Hour }

// units are those of a delay, by their first letters.
var units = map[string]time.Duration{
	"d":  24 * time.Hour,
	"h":  time.Hour,
	"m":  time.Minute,
	"s":  time.Second,
	"ms": time.Millisecond,
}

// parseDelay reads "in 2 hours 5 minutes" or "after 1h2m3.5s". For other words it returns the zero time.
func parseDelay(words string, now time.Time) time.Time {
	delay := regexp.MustCompile(`(?i)^\s+(?:in|after)\s+~?((?:[\d.]+\s*[a-z]+[\s,]*(?:and\s+)?)+)`)
	m := delay.FindStringSubmatch(words)
	if m == nil {
		return time.Time{}
	}
	at := now
	for _, part := range regexp.MustCompile(`(?i)([\d.]+)\s*(ms|[dhms])`).FindAllStringSubmatch(m[1], -1) {
		n, _ := strconv.ParseFloat(part[1], 64)
		unit := units[strings.ToLower(part[2])]
		at = at.Add(time.Duration(min(n, 100_000) * float64(unit))) // the limit prevents an overflow
	}
	return at
}

// parseClock reads "9pm (Europe/Madrid)", "at 6:04 AM" or "at Apr 16th, 2027 15:22" as the
// next such time. For other words it returns the zero time.
func parseClock(words string, now time.Time) time.Time {
	hour, minute, ok := parseTimeOfDay(words)
	if !ok {
		return time.Time{}
	}
	if zone := regexp.MustCompile(`\(([A-Za-z_]+(?:/[\w+-]+)*)\)`).FindStringSubmatch(words); zone != nil {
		place, err := time.LoadLocation(zone[1])
		if err != nil {
			return time.Time{}
		}
		now = now.In(place)
	}
	date, dated := parseDate(words)
	if !dated {
		date = now
	}
	// Clients round to the minute. So wait for the end of that minute, and do not take
	// a time that has only just passed for tomorrow's.
	at := time.Date(now.Year(), date.Month(), date.Day(), hour, minute, 0, 0, now.Location()).Add(time.Minute)
	switch {
	case !at.Before(now.Add(-10 * time.Minute)):
		return at
	case dated:
		return at.AddDate(1, 0, 0)
	}
	return at.AddDate(0, 0, 1)
}

// parseTimeOfDay finds "9pm", "6:04 AM" or "15:22".
func parseTimeOfDay(words string) (hour, minute int, ok bool) {
	m := regexp.MustCompile(`(?i)\b(\d\d?)(?::(\d\d))?\s*([ap])m\b|\b(\d\d?):(\d\d)\b`).FindStringSubmatch(words)
	if m == nil {
		return 0, 0, false
	}
	// The groups of the alternative that did not match are empty.
	hour, _ = strconv.Atoi(m[1] + m[4])
	minute, _ = strconv.Atoi(m[2] + m[5])
	switch strings.ToLower(m[3]) {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	return hour, minute, true
}

// parseDate finds a month and a day, such as "Apr 16th". The result has no year.
func parseDate(words string) (date time.Time, ok bool) {
	m := regexp.MustCompile(`\b([A-Z][a-z]{2})[a-z]* (\d\d?)(?:st|nd|rd|th)?[, ]`).FindStringSubmatch(words)
	if m == nil {
		return time.Time{}, false
	}
	date, err := time.Parse("Jan 2", m[1]+" "+m[2])
	return date, err == nil
}
