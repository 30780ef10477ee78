package upkeep_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/upkeep"
)

func TestInitShowsItsAdditionsAndNoSecret(t *testing.T) {
	p := opstest.NewProject(t)
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	p.File(".mcp.json", `{"mcpServers":{"hub":{"env":{"GITHUB_TOKEN":"`+token+`"}}}}`)
	setup, err := upkeep.Init(t.Context(), p.Person(), upkeep.InitOptions{Agents: []string{"claude"}, DryRun: true})
	p.Must(err)
	var shown string
	for _, f := range setup.Files {
		shown += f.Action + " " + f.Path + "\n" + f.Diff
	}
	p.Expect(shown, "update .mcp.json", `"baton":{"command":"baton","args":["mcp"]}`, "create AGENTS.md", "+## baton", "!"+token, "!permissions")
}

func TestInitKeepsARecordForEachWorktree(t *testing.T) {
	p := opstest.NewProject(t)
	p.File(".claude/settings.json", `{"hooks":{}}`)
	linked := *p
	linked.Dir = filepath.Join(p.Home, "linked")
	p.Git("worktree", "add", "-q", linked.Dir)
	for _, remove := range []bool{false, true} {
		for _, each := range []*opstest.Project{&linked, p} {
			_, err := upkeep.Init(t.Context(), each.Person(), upkeep.InitOptions{Agents: []string{"claude"}, Remove: remove})
			p.Must(err)
		}
	}
	if data, err := os.ReadFile(filepath.Join(p.Dir, ".claude/settings.json")); string(data) != `{"hooks":{}}` {
		t.Errorf("the main checkout has %q, %v", data, err)
	}
	if _, err := os.Stat(filepath.Join(linked.Dir, ".claude")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the linked worktree still has .claude: %v", err)
	}
}

func TestTheDoctorLeavesALargeLedgerToFsck(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	p := opstest.NewProject(t)
	p.Crowd(20_000)
	p.Expect(fmt.Sprint(upkeep.Doctor(t.Context(), p.Person())), "too large to check here, which baton fsck does")

	path := filepath.Join(p.Person().StoreDir, "ledger.db")
	older, err := os.ReadFile(path)
	p.Must(err)
	p.Add(p.Person(), opstest.Draft("note", "The last"))
	p.Must(os.WriteFile(path, older, 0o600))
	p.Expect(fmt.Sprint(upkeep.Doctor(t.Context(), p.Person())), "the last events that this clone wrote are missing")
}
