package ops_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/ops/upkeep"
)

func TestInitShowsItsAdditionsAndNoSecret(t *testing.T) {
	p := newProject(t)
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	p.file(".mcp.json", `{"mcpServers":{"hub":{"env":{"GITHUB_TOKEN":"`+token+`"}}}}`)
	setup, err := upkeep.Init(t.Context(), p.person(), upkeep.InitOptions{Agents: []string{"claude"}, DryRun: true})
	p.must(err)
	var shown string
	for _, f := range setup.Files {
		shown += f.Action + " " + f.Path + "\n" + f.Diff
	}
	p.expect(shown, "update .mcp.json", `"baton":{"command":"baton","args":["mcp"]}`, "create AGENTS.md", "+## baton", "!"+token, "!permissions")
}

func TestInitKeepsARecordForEachWorktree(t *testing.T) {
	p := newProject(t)
	p.file(".claude/settings.json", `{"hooks":{}}`)
	linked := *p
	linked.dir = filepath.Join(p.home, "linked")
	p.git("worktree", "add", "-q", linked.dir)
	for _, remove := range []bool{false, true} {
		for _, each := range []*project{&linked, p} {
			_, err := upkeep.Init(t.Context(), each.person(), upkeep.InitOptions{Agents: []string{"claude"}, Remove: remove})
			p.must(err)
		}
	}
	if data, err := os.ReadFile(filepath.Join(p.dir, ".claude/settings.json")); string(data) != `{"hooks":{}}` {
		t.Errorf("the main checkout has %q, %v", data, err)
	}
	if _, err := os.Stat(filepath.Join(linked.dir, ".claude")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the linked worktree still has .claude: %v", err)
	}
}

func TestTheDoctorLeavesALargeLedgerToFsck(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	p := newProject(t)
	p.crowd(20_000)
	p.expect(fmt.Sprint(upkeep.Doctor(t.Context(), p.person())), "too large to check here, which baton fsck does")

	path := filepath.Join(p.person().LedgerDir(), "ledger.db")
	older, err := os.ReadFile(path)
	p.must(err)
	p.add(p.person(), draft("note", "The last"))
	p.must(os.WriteFile(path, older, 0o600))
	p.expect(fmt.Sprint(upkeep.Doctor(t.Context(), p.person())), "the last events that this clone wrote are missing")
}
