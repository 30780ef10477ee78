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
	"github.com/baton/baton/internal/sys/userdirs"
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
func User(env userdirs.Env) Log { return Log(userdirs.State(env)) }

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
	if err := os.Chtimes(path, e.Time, e.Time); err == nil {
		return
	}
	// It is the first time. A hook must not fail for want of this note.
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = os.WriteFile(path, nil, 0o600)
}

// LastFired returns when each hook last ran.
func (l Log) LastFired() []Event {
	var events []Event
	files, _ := os.ReadDir(filepath.Join(string(l), firedDir))
	for _, f := range files {
		info, err := f.Info()
		if err != nil {
			continue
		}
		client, event, _ := strings.Cut(f.Name(), ".")
		events = append(events, Event{Time: info.ModTime(), Client: client, Event: event})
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
	l.trim()
	f, err := os.OpenFile(l.Path(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	clean := func(s string) string { return text.Ends(secret.Redact(text.Line(s)), 1000) }
	at := e.Time.UTC().Format(time.RFC3339)
	_, writeErr := fmt.Fprintf(f, "%s\t%s\t%s\t%s\n", at, clean(e.Client), clean(e.Event), clean(e.Text))
	closeErr := f.Close()
	return cmp.Or(writeErr, closeErr)
}

// trim cuts a log that has grown too large to its newer half, if it can.
func (l Log) trim() {
	if info, err := os.Stat(l.Path()); err != nil || info.Size() <= maxSize {
		return
	}
	data, _ := os.ReadFile(l.Path())
	_, newer, _ := strings.Cut(string(data[len(data)/2:]), "\n")
	_ = os.WriteFile(l.Path(), []byte(newer), 0o600)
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
		at, err := time.Parse(time.RFC3339, fields[0])
		if err != nil || len(fields) != 4 || !at.After(since) {
			continue
		}
		events = append(events, Event{Time: at, Client: fields[1], Event: fields[2], Text: fields[3]})
	}
	slices.Reverse(events)
	return events
}
