package everywhere_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

const rule = "Answer in plain Esperanto,\nwith no jokes"

func add(p *opstest.Project, kind, text string) view.Entry {
	p.Helper()
	e, _, err := everywhere.Add(p.Context(), p.Person(), opstest.Draft(kind, text))
	p.Must(err)
	return e
}

// neighbour returns another project of the same user.
func neighbour(p *opstest.Project) *opstest.Project {
	other := opstest.NewProject(p.TB)
	other.Home = p.Home
	return other
}

func folder(p *opstest.Project) string { return filepath.Join(p.Home, ".local/share/baton/everywhere") }

func stored(p *opstest.Project) (all string) {
	for _, file := range opstest.Must(filepath.Glob(folder(p) + "/ledger.db*")) {
		all += string(opstest.Must(os.ReadFile(file)))
	}
	return all
}

func TestItReachesEveryBriefOfAnotherProject(t *testing.T) {
	first := opstest.NewProject(t)
	e := add(first, "constraint", rule)
	add(first, "profile", "I am colour-blind")
	p := neighbour(first)
	s := p.HookedClaude()
	start := s.On(hooks.OnStart)
	s.User("Mend the cart").Say("Done.")
	subagent := s.At(hooks.Event{Kind: hooks.OnSubagent, Subagent: "helper"}).Context
	for _, text := range []string{start, subagent, s.On(hooks.OnCompacted), p.Brief(p.Person()), p.Pass(handoff.PassOptions{}).Text} {
		p.Expect(text, "Esperanto", "colour-blind", "(user, for all projects, "+e.Ref+")")
	}
	p.Expect(opstest.NewProject(t).HookedClaude().On(hooks.OnStart), "!Esperanto")
}

func TestAResumedSessionIsToldWhatChanged(t *testing.T) {
	p := opstest.NewProject(t)
	old := add(p, "constraint", rule)
	add(p, "constraint", "Keep commits small")
	p.Git("checkout", "-qb", "cart")
	s := p.HookedClaude()
	s.On(hooks.OnStart)
	s.Now = time.Now()
	s.User("Mend the cart")
	s.On(hooks.OnPrompt)
	time.Sleep(time.Until(s.Now) + 10*time.Millisecond)
	opstest.Must(everywhere.Close(t.Context(), p.Person(), old.Ref, "enough"))
	add(p, "constraint", "Answer in Latin")
	p.Expect(s.On(hooks.OnResume), "Answer in Latin", "No longer in force", "Esperanto", "!Keep commits small")
}

func TestNothingThatLeavesAProjectHasIt(t *testing.T) {
	team := opstest.NewTeam(t, 1)
	p := team.Clones[0]
	add(p, "constraint", rule)
	gone := add(p, "profile", "I live on Heligoland")
	p.Add(p.Person(), opstest.Draft("goal", "Mend the cart"))
	h := p.Pass(handoff.PassOptions{})
	p.Expect(h.Text, "Esperanto", "Heligoland")
	s := p.HookedClaude()
	s.User(h.Text).Run("baton brief", 1, h.Text).Say("You told me: " + rule + ". I live on Heligoland, you said.")
	s.On(hooks.OnStop)
	opstest.Must(everywhere.Redact(t.Context(), neighbour(p).Person(), gone.Ref))

	for _, private := range []bool{false, true} {
		for _, format := range []string{"envelope", "md", "yaml"} {
			out := p.Export(transfer.ExportOptions{Format: format, Private: private})
			if format == "envelope" {
				var signed struct{ Payload []byte }
				p.Must(json.Unmarshal(out, &signed))
				out = signed.Payload
			}
			p.Expect(string(out), "Mend the cart", "!Esperanto", "!Heligoland")
		}
	}
	p.Sync()
	p.Expect(team.Hub.Reachable(), "Mend the cart", "!Esperanto")
}

func TestAProjectsBackupLacksIt(t *testing.T) {
	p := opstest.NewProject(t)
	add(p, "constraint", rule)
	p.Add(p.Person(), opstest.Draft("goal", "Mend the cart"))
	other := opstest.NewProject(t)
	opstest.Must(other.Restore(p.Backup(upkeep.BackupOptions{}), upkeep.RestoreOptions{}))
	p.Expect(other.Stored(), "Mend the cart", "!Esperanto")
}

func TestAnAgentWritesNothingThere(t *testing.T) {
	p := opstest.NewProject(t)
	agent := p.Agent("codex", "s")
	_, _, addErr := everywhere.Add(t.Context(), agent, opstest.Draft("constraint", rule))
	if everywhere.Exists(agent) {
		t.Error("an agent started the ledger")
	}
	e := add(p, "constraint", rule)
	_, closeErr := everywhere.Close(t.Context(), agent, e.Ref, "pass this on")
	_, redactErr := everywhere.Redact(t.Context(), agent, e.Ref)
	for _, err := range []error{addErr, closeErr, redactErr} {
		if !errors.Is(err, ops.ErrRefused) {
			t.Errorf("got error %v", err)
		}
	}
	p.Expect(stored(p), "Esperanto", "!pass this on")
}

func TestErasingAStringReachesIt(t *testing.T) {
	p := opstest.NewProject(t)
	add(p, "profile", "I live on Heligoland")
	add(p, "constraint", rule)
	p.Add(p.Person(), opstest.Draft("note", "Ship to Heligoland"))
	done, err := erasing.Erase(t.Context(), p.Person(), "heligoland", func(e erasing.Erasure) (bool, error) {
		return len(e.Everywhere) == 1, nil
	})
	if err != nil || len(done.Everywhere) != 1 || len(done.Entries) != 1 {
		t.Fatalf("erased %+v, error %v", done, err)
	}
	p.Expect(strings.ToLower(stored(p)+p.Stored()), "esperanto", "!heligoland")
	p.Expect(add(p, "profile", "I have left Heligoland").Text, "I have left [redacted]")
}

func TestRedactingOneErasesItFromTheTrail(t *testing.T) {
	p := opstest.NewProject(t)
	e := add(p, "profile", "I live on Heligoland")
	s := p.HookedClaude()
	s.User("Who am I?").Say("You wrote: I live on Heligoland")
	s.On(hooks.OnStop)
	p.Expect(p.Stored(), "Heligoland")
	opstest.Must(everywhere.Redact(t.Context(), p.Person(), e.Ref))
	p.Expect(stored(p)+p.Stored(), "!Heligoland")
}

func TestDamageThereLeavesAProjectItsBrief(t *testing.T) {
	p := opstest.NewProject(t)
	add(p, "constraint", rule)
	goal := p.Add(p.Person(), opstest.Draft("goal", "Mend the cart"))
	p.Must(os.WriteFile(filepath.Join(folder(p), "ledger.db"), []byte("not a database"), 0o600))
	p.Expect(p.Brief(p.Person()), "Mend the cart", "could not be read")
	p.Expect(p.Show(goal.Ref).Text, "Mend the cart")
}
