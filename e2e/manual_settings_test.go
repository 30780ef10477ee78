//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/local/config"
)

// The examples of settings files.
var settingsExamples = []example{
	{page: "hooks.md", start: `{"statusLine"`, try: func(s shop, text string) {
		var settings struct{ StatusLine struct{ Command string } }
		s.must(json.Unmarshal([]byte(text), &settings))
		s.add("goal", "Order history under 50 ms")
		s.follow(`echo '{"session_id": "s1", "rate_limits": {"five_hour": {"used_percentage": 93}}}' | `+settings.StatusLine.Command, "93%")
	}},
	{page: "hooks.md", start: "# sync =", try: func(s shop, text string) {
		if defaults, given := s.settings(""), s.settings(text); fmt.Sprint(given) != fmt.Sprint(defaults) {
			s.Errorf("the page gives %+v, and the defaults are %+v", given, defaults)
		}
	}},
	{page: "sync.md", start: "sync =", try: func(s shop, text string) {
		s.shows(s.settings(text).Sync, config.SyncAuto)
		s.follow("baton brief", "baton sync")
	}},
	{page: "sync.md", start: "server =", try: func(s shop, text string) {
		url, _ := s.server()
		s.shows(s.settings(s.fill(text, "https://baton.example.com", url)).Server, url)
		s.follow("baton once mail -- ./announce.sh || echo status $?", url, "status 125")
	}},
	{page: "scripting.md", start: "# ~/", try: func(s shop, text string) {
		path, _, _ := strings.Cut(strings.TrimPrefix(text, "# ~/"), "\n")
		s.file("../home/"+path, text)
		if on, err := config.ReviewInClient(s.dir, true, s.getenv); !on || err != nil {
			s.Errorf("review is %t, with the error %v", on, err)
		}
	}},
}

// settings makes text the project's, and returns how it is read. Every key must be known.
func (s shop) settings(text string) config.Settings {
	s.file(config.ProjectFile, text)
	settings, err := config.Load(s.dir, s.getenv)
	s.must(err)
	if unknown := config.Unknown(s.dir, s.getenv); len(unknown) > 0 {
		s.Errorf("unknown: %q", unknown)
	}
	return settings
}

func (s shop) getenv(name string) string { return map[string]string{"HOME": s.home}[name] }
