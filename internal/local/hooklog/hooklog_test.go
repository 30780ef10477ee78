package hooklog_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/local/hooklog"
)

var noon = time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)

func TestAFaultIsOneRedactedLine(t *testing.T) {
	log, token := hooklog.Log(t.TempDir()), "ghp_"+strings.Repeat("aB3dE9", 6)
	for i, text := range []string{"old", "first\tline\nwith " + token, "latest"} {
		e := hooklog.Event{Time: noon.Add(time.Duration(i) * time.Hour), Client: "claude", Event: "Stop", Text: text}
		if err := log.Fault(e); err != nil {
			t.Fatal(err)
		}
	}
	got := log.Faults(noon)
	if len(got) != 2 || got[0].Text != "latest" || !strings.HasPrefix(got[1].Text, "first line with ") ||
		strings.Contains(got[1].Text, token) {
		t.Errorf("%+v", got)
	}
}

func TestALongLogKeepsItsNewerHalf(t *testing.T) {
	log := hooklog.Log(t.TempDir())
	for i := range 400 {
		e := hooklog.Event{Time: noon, Client: "claude", Event: fmt.Sprint(i), Text: strings.Repeat("no ", 300)}
		if err := log.Fault(e); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(log.Path())
	got := log.Faults(time.Time{})
	if err != nil || len(data) > 130<<10 || len(got) != strings.Count(string(data), "\n") || got[0].Event != "399" {
		t.Errorf("%d bytes with %d faults, error %v", len(data), len(got), err)
	}
}

func TestOnlyTheLatestFiringIsKept(t *testing.T) {
	log := hooklog.Log(t.TempDir())
	log.Fired(hooklog.Event{Time: noon.Add(-time.Hour), Client: "claude", Event: "stop"})
	log.Fired(hooklog.Event{Time: noon, Client: "claude", Event: "stop"})
	if got := log.LastFired(); len(got) != 1 || !got[0].Time.Equal(noon) || got[0].Client != "claude" || got[0].Event != "stop" {
		t.Errorf("%+v", got)
	}
}
