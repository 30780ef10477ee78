package hooks_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/upkeep"
)

const heldRule = "Never touch generated code"

func holdOn(path string) entries.Draft {
	d := opstest.Draft("constraint", heldRule)
	d.On, d.Hold = []string{path}, true
	return d
}

func edit(files ...string) hooks.Event { return hooks.Event{Kind: hooks.OnBeforeTool, Files: files} }

func TestAHoldRefusesEveryChangeOfItsPaths(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("mkdir -p src/gen && touch src/gen/a.go && ln -s src/gen out && ln -s src/gen/a.go alias.go")
	rule := p.Add(p.Person(), holdOn("src/gen"))
	run := func(dir, command string) hooks.Event {
		return hooks.Event{Kind: hooks.OnBeforeTool, Command: command, CommandDir: dir, Mute: true}
	}
	var many []string
	for i := range 500 {
		many = append(many, fmt.Sprint("docs/", i))
	}
	s := p.HookedClaude()
	for _, event := range []hooks.Event{
		edit("src/gen/a.go"), edit("src/gen/a.go"), edit(p.Dir + "/src/gen/new/b.go"), edit(append(many, "src/gen/a.go")...),
		edit("out/new/b.go"), edit("alias.go"),
		run("", "echo x > src/gen/a.go"), run("", "cd src && sed -i s/a/b/ gen/*.go"), run("", "rm -rf src"),
		run("", "mv src/gen/a.go a.go"), run("src", "rm gen/a.go"), run("", "rm -rf ."),
		run("", "rm -rf *"), run("", "rm -r src/g*/"), run("", "sed -i s/a/b/ src/*/*.go"), run("", "rm src/gen/$name"),
		{Kind: hooks.OnBeforeTool, Files: []string{"src/gen/a.go"}, Subagent: "helper"},
	} {
		if hold := s.At(event).Hold; hold == "" {
			t.Errorf("%q %q is let through", event.Command, event.Files[max(0, len(event.Files)-1):])
		} else {
			p.Expect(hold, heldRule, "baton close "+rule.Ref)
		}
	}
	for _, event := range []hooks.Event{
		edit("src/general.go"), edit("gen/a.go"), edit(""), run("", "cat src/gen/a.go > b.go"), run("", "cp src/gen/a.go b.go"),
		run("", "rm src/*.tmp"), run("", "rm *.go"), run("src/gen", "date > $log"), run("", "rm alias.go"), run("/", "rm src/gen/a.go"),
		{Kind: hooks.OnAfterTool, Files: []string{"src/gen/a.go"}},
	} {
		if hold := s.At(event).Hold; hold != "" {
			t.Errorf("%+v is refused: %s", event, hold)
		}
	}
	_, err := entries.Close(t.Context(), s.Ledger(), rule.ID, "it is in my way")
	p.Must(err)
	p.Expect(s.At(edit("src/gen/a.go")).Hold, heldRule)
	p.Close(rule.ID)
	p.Expect(s.At(edit("src/gen/a.go")).Hold, "!refused")
}

func TestOnlyAPersonsHoldRefuses(t *testing.T) {
	for _, policy := range []string{"rulings", "none"} {
		p := opstest.NewProject(t)
		p.Must(entries.SetPolicy(t.Context(), p.Person(), policy))
		s := p.HookedClaude()
		s.User(heldRule + ".") // the user said the words, but asked for no hold
		s.On(hooks.OnPrompt)
		rule := p.Add(s.Ledger(), holdOn("gen"))
		reply := s.At(edit("gen/a.go"))
		p.Expect(reply.Hold, "!refused")
		p.Expect(reply.Context, heldRule)
		p.Approve(rule.ID)
		p.Expect(s.At(edit("gen/a.go")).Hold, heldRule)
		p.Expect(hookedCodex(p).At(edit("gen/a.go")).Hold, "!refused") // it is on another task
	}
}

func TestAPrivateHoldRefusesASubagentWithoutItsWords(t *testing.T) {
	p := opstest.NewProject(t)
	d := holdOn(".")
	d.Private = true
	p.Add(p.Person(), d)
	event := edit("a.go")
	event.Subagent = "helper"
	p.Expect(p.HookedClaude().At(event).Hold, "refused", "!"+heldRule)
}

func TestAHoldSurvivesASyncAndABackup(t *testing.T) {
	team := opstest.NewTeam(t, 2)
	team.Clones[0].Add(team.Clones[0].Person(), holdOn("gen"))
	team.Clones[0].Sync()
	team.Clones[1].Sync()
	restored := opstest.NewProject(t)
	_, err := restored.Restore(team.Clones[0].Backup(upkeep.BackupOptions{}), upkeep.RestoreOptions{})
	restored.Must(err)
	for _, p := range []*opstest.Project{team.Clones[1], restored} {
		p.Expect(p.HookedClaude().At(edit("gen/a.go")).Hold, heldRule)
		p.ExpectSound()
	}
}
