package handoff_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/upkeep"
)

var anHourAgo = time.Now().Add(-time.Hour)

// aged makes a transcript old enough to be cached.
func aged(p *opstest.Project, s *agenttest.Transcript) *agenttest.Transcript {
	p.Must(os.Chtimes(s.Path, anHourAgo, anHourAgo))
	return s
}

func withLedger(t testing.TB) *opstest.Project {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("note", "The shop opens at nine"))
	return p
}

func sessions(p *opstest.Project) []source.Session {
	return opstest.Must(source.List(p.Context(), p.Person()))
}

func cached(p *opstest.Project) string {
	data, _ := os.ReadFile(filepath.Join(p.Person().StoreDir, "previews")) // it may be absent
	return string(data)
}

func TestAnUnchangedTranscriptIsNotReadAgain(t *testing.T) {
	p := withLedger(t)
	both := []*agenttest.Transcript{p.Claude(), p.Codex()}
	for _, s := range both {
		aged(p, s.User(decimals).Edit("README").Limit())
	}
	first := sessions(p)
	for _, s := range both {
		data := opstest.Must(os.ReadFile(s.Path))
		p.Must(os.WriteFile(s.Path, bytes.ReplaceAll(data, []byte("decimal"), []byte("integer")), 0o600))
		aged(p, s)
	}
	if again := sessions(p); len(first) != 2 || !slices.Equal(again, first) {
		t.Errorf("listed %+v, and then %+v", first, again)
	}

	for _, s := range both {
		aged(p, s.User("Go on with the credit notes").Say("Done."))
	}
	for _, s := range sessions(p) {
		if s.Stopped != "" || !strings.Contains(s.Request, "integer") {
			t.Errorf("after a change, listed %+v", s)
		}
	}
}

func TestListingStartsNoLedgerAndSurvivesADamagedCache(t *testing.T) {
	p := opstest.NewProject(t)
	s := aged(p, p.Claude().User(decimals))
	expectListed(p, s.ID)
	if _, err := os.Stat(p.Person().StoreDir); err == nil {
		t.Error("listing made a folder")
	}
	p.Pass(handoff.PassOptions{})
	expectListed(p, s.ID)
	whole := cached(p)
	p.Must(os.WriteFile(filepath.Join(p.Person().StoreDir, "previews"), []byte(whole[:len(whole)/2]), 0o600))
	expectListed(p, s.ID)
	p.Expect(cached(p), decimals)
}

func TestTheCacheKeepsNoErasedText(t *testing.T) {
	erase := func(p *opstest.Project) {
		yes := func(erasing.Erasure) (bool, error) { return true, nil }
		opstest.Must(erasing.Erase(p.Context(), p.Person(), "invoices to decimal", yes))
	}
	ways := map[string]func(*opstest.Project){
		"a string": erase,
		"a step": func(p *opstest.Project) {
			p.Pass(handoff.PassOptions{})
			opstest.Must(entries.Redact(p.Context(), p.Person(), "t1.1"))
		},
		"an entry": func(p *opstest.Project) {
			opstest.Must(entries.Redact(p.Context(), p.Person(), p.Add(p.Person(), opstest.Draft("note", decimals)).ID))
		},
		"in a backup": func(p *opstest.Project) {
			other := withLedger(p.TB)
			erase(other)
			opstest.Must(p.Restore(other.Backup(upkeep.BackupOptions{}), upkeep.RestoreOptions{}))
		},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			p := withLedger(t)
			aged(p, p.Claude().User(decimals).Edit("README"))
			sessions(p)
			p.Expect(cached(p), decimals)
			way(p)
			afterErasing := cached(p)
			if all := afterErasing + sessions(p)[0].Request + cached(p); strings.Contains(all, "to decimal") {
				t.Errorf("the text is still there: %s", all)
			}
		})
	}
}

func TestTheCacheKeepsNothingOfAForgottenSession(t *testing.T) {
	p := withLedger(t)
	forgotten := aged(p, p.Claude().User(decimals).Edit("README"))
	other := aged(p, p.Claude().User("Print the credit notes"))
	sessions(p)
	p.Expect(cached(p), decimals)
	opstest.Must(history.Forget(p.Context(), p.Person(), forgotten.ID))
	afterForgetting := cached(p)
	expectListed(p, other.ID)
	p.Expect(cached(p), "credit notes")
	if all := afterForgetting + cached(p); strings.Contains(all, decimals) || strings.Contains(all, forgotten.ID) {
		t.Errorf("the session is still there: %s", all)
	}
}

func TestTheCacheKeepsNoSecretAndNoWordsOfAnotherProject(t *testing.T) {
	p := withLedger(t)
	p.File(".env", "DB_PASSWORD=quince-harbour-lantern\n")
	p.Sh("git clone -q . ../sibling")
	aged(p, p.Claude().User("Connect with quince-harbour-lantern"))
	aged(p, p.Claude().User(decimals))
	aged(p, from(p, "..").Claude().User("Raise the salaries").Edit("sibling/salaries.csv"))
	aged(p, from(p, "../gone").Claude().User("Raise the salaries").Edit("salaries.csv"))
	sessions(p)
	if text := cached(p); !strings.Contains(text, decimals) || strings.Contains(text, "quince") || strings.Contains(text, "salaries") {
		t.Errorf("the cache holds %s", text)
	}
}

func TestACachedStrangerIsLookedAtAgainWhenTheProjectChanges(t *testing.T) {
	p := withLedger(t)
	above := aged(p, from(p, "..").Claude().User(decimals).Edit("invoices/README"))
	expectListed(p)
	p.Sh("git worktree add -q -b invoices ../invoices")
	expectListed(from(p, "../invoices"), above.ID)

	p = withLedger(t)
	gone := from(p, "../trial").Claude().Message("user", decimals, agenttest.Object{"gitBranch": "trial"})
	aged(p, gone.Edit("README"))
	expectListed(p)
	p.Git("branch", "trial")
	expectListed(p, gone.ID)
}
