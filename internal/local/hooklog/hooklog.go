// Package hooklog keeps what only hooks can tell: when each last fired, and what
// went wrong. It uses plain files, so it works when the database does not.
package hooklog

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
)

const (
	logFile  = "hooks.log"
	firedDir = "fired"
	// maxSize is where a log is cut to its newer half.
	maxSize = 128 << 10
)

// A Log is the folder that holds the files: a ledger's, or else the user's.
type Log string

// User returns the log of the hooks that had no ledger, or "" if there is no home.
func User(getenv func(string) string) Log {
	for _, dir := range [][2]string{{"XDG_STATE_HOME", ""}, {"LOCALAPPDATA", ""}, {"HOME", ".local/state"}} {
		if base := getenv(dir[0]); filepath.IsAbs(base) {
			return Log(filepath.Join(base, dir[1], "baton"))
		}
	}
	return ""
}

// Path returns the file of the faults.
func (l Log) Path() string { return filepath.Join(string(l), logFile) }

// An Event is one call of a hook. Text is empty unless it is a fault.
type Event struct {
	Time                time.Time
	Client, Event, Text string
}

// Fired notes that a hook ran. Its client and event must be fit for a file's name.
func (l Log) Fired(e Event) {
	path := filepath.Join(string(l), firedDir, e.Client+"."+e.Event)
	if os.Chtimes(path, e.Time, e.Time) != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, nil, 0o600)
	}
}

// LastFired returns when each hook last ran.
func (l Log) LastFired() []Event {
	var events []Event
	files, _ := os.ReadDir(filepath.Join(string(l), firedDir))
	for _, f := range files {
		if info, err := f.Info(); err == nil {
			client, event, _ := strings.Cut(f.Name(), ".")
			events = append(events, Event{Time: info.ModTime(), Client: client, Event: event})
		}
	}
	return events
}

// Fault adds a line to the log.
func (l Log) Fault(e Event) error {
	if l == "" {
		return os.ErrNotExist
	}
	if err := os.MkdirAll(string(l), 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(l.Path()); err == nil && info.Size() > maxSize {
		data, _ := os.ReadFile(l.Path())
		_, newer, _ := strings.Cut(string(data[len(data)/2:]), "\n")
		_ = os.WriteFile(l.Path(), []byte(newer), 0o600)
	}
	f, err := os.OpenFile(l.Path(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	clean := func(s string) string { return text.Ends(secret.Redact(text.Line(s)), 1000) }
	_, err = fmt.Fprintf(f, "%s\t%s\t%s\t%s\n", e.Time.UTC().Format(time.RFC3339), clean(e.Client), clean(e.Event), clean(e.Text))
	return cmp.Or(err, f.Close())
}

// Faults returns those since a time, newest first.
func (l Log) Faults(since time.Time) []Event {
	if l == "" {
		return nil
	}
	var events []Event
	data, _ := os.ReadFile(l.Path())
	for line := range strings.Lines(string(data)) {
		fields := strings.SplitN(strings.TrimSpace(line), "\t", 4)
		if at, err := time.Parse(time.RFC3339, fields[0]); err == nil && len(fields) == 4 && at.After(since) {
			events = append(events, Event{at, fields[1], fields[2], fields[3]})
		}
	}
	slices.Reverse(events)
	return events
}
