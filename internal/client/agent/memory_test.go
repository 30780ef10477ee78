package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
)

// A remembered project has a home, and a repository beside another one.
type remembered struct {
	*testing.T
	home, root, other string
	env               agent.Env
}

func remember(t *testing.T) remembered {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := remembered{T: t, home: filepath.Join(top, "home")}
	r.root, r.other = filepath.Join(top, "my shop"), filepath.Join(top, "my shop 2")
	r.env = agent.Env{"HOME=" + r.home}
	r.write(filepath.Join(r.root, ".git", "HEAD"), "")
	r.write(filepath.Join(r.other, ".git", "HEAD"), "")
	return r
}

func (r remembered) write(path, content string) {
	r.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.Fatal(err)
	}
}

// folder starts a Claude Code session in dir, and returns the folder for its memories and its id.
func (r remembered) folder(dir string) (folder, session string) {
	s := agenttest.Claude(r, r.home, dir).User("hello")
	return filepath.Join(filepath.Dir(s.Path), "memory"), s.ID
}

func (r remembered) memories() (all []agent.Memory) {
	r.Helper()
	for _, f := range agent.MemoryFiles(r.env, []string{r.root}) {
		memories, err := agent.ReadMemories(f, []string{r.root})
		if err != nil {
			r.Fatal(err)
		}
		all = append(all, memories...)
	}
	return all
}

func (r remembered) expect(want ...string) {
	r.Helper()
	var got []string
	for _, m := range r.memories() {
		got = append(got, m.Title+" | "+m.Text)
	}
	if !slices.Equal(got, want) {
		r.Errorf("got\n%q\nwant\n%q", got, want)
	}
}

func topic(session, fact string) string {
	return fmt.Sprintf("---\nname: n\nmetadata:\n  originSessionId: %s\n---\n%s\n", session, fact)
}

func TestClaudeCodesMemoriesAreClaimsThatMakeSenseAlone(t *testing.T) {
	r := remember(t)
	dir, _ := r.folder(r.root)
	r.write(filepath.Join(dir, "MEMORY.md"), "- [Paging](paging.md) — how the order history is paged, and why\n"+
		"- See `paging.md` for details\n\n## Tests\n- Run `make db` first\n  - also on CI\n"+
		"- README.md is generated\n\nFlaky:\n- TestClock\n\nTo release:\n1. tag\n2. push\n\n"+
		"Seed it with\n```sh\nmake seed\n\n# slow\n```\n\nThe token is ghp_"+strings.Repeat("a1B2", 9)+"\n")
	r.write(filepath.Join(dir, "paging.md"), "---\nname: paging\ndescription: Paging: by cursor #2\nmetadata:\n"+
		"  modified: 2026-03-04T05:06:07.000Z\n---\n\nUse the cursor.\n\n**Why:** OFFSET reads each row.\n")
	r.write(filepath.Join(dir, "team", "long.md"), "---\ndescription: \"The \\\"long\\\"\n  one\"\n---\n"+
		strings.Repeat("word ", 1000)+"\n\nSecond.\n\n**Why:** because.\n")
	memories := r.memories()
	r.expect("Tests | Run `make db` first\n  - also on CI", "Tests | README.md is generated", "Tests › Flaky | TestClock",
		"Tests | To release:\n1. tag\n2. push", "Tests | Seed it with\n\n```sh\nmake seed\n\n# slow\n```",
		"Tests | The token is [redacted]",
		"Paging: by cursor #2 | Use the cursor.\n\n**Why:** OFFSET reads each row.",
		`The "long" one | `+strings.Repeat("word ", 800)+"…", "The \"long\" one | Second.\n\n**Why:** because.")
	if time.Since(memories[0].At) > time.Hour || memories[6].At.Format(time.DateOnly) != "2026-03-04" {
		t.Errorf("the dates are %v and %v", memories[0].At, memories[6].At)
	}
}

func TestMemoriesAreReadAsPeopleSaveThem(t *testing.T) {
	const clean = "---\ndescription: Größe\n---\nOne.\n\nTwo.\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, content := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), wide} {
		r := remember(t)
		dir, _ := r.folder(r.root)
		r.write(filepath.Join(dir, "a.md"), content)
		r.expect("Größe | One.\n\nTwo.")
	}
}

func TestAMemoryFilePastTheLimitsIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		strings.Repeat("a", 4<<20+1): "over 4 MiB", strings.Repeat("- a\n", 10_001): "over 10000", "a\x00b": "not text",
	} {
		r := remember(t)
		dir, _ := r.folder(r.root)
		r.write(filepath.Join(dir, "a.md"), content)
		_, err := agent.ReadMemories(agent.MemoryFiles(r.env, []string{r.root})[0], []string{r.root})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOfAFolderThatProjectsMayShareOnlyThisOnesMemoriesAreRead(t *testing.T) {
	for name, share := range map[string]func(r remembered, usual string) (dir, stranger string){
		"a path with the same slug": func(r remembered, usual string) (string, string) {
			return usual, strings.Replace(r.root, "my shop", "my_shop", 1)
		},
		"the user's setting": func(r remembered, _ string) (string, string) {
			r.write(filepath.Join(r.home, ".claude", "settings.json"), `{"autoMemoryDirectory":"~/notes"}`)
			return filepath.Join(r.home, "notes"), r.other
		},
		"a setting that came with the repository": func(r remembered, _ string) (string, string) {
			dir, _ := r.folder(r.other)
			r.write(filepath.Join(r.root, ".claude", "settings.json"), fmt.Sprintf(`{"autoMemoryDirectory":%q}`, dir))
			return dir, r.other
		},
		"a link": func(r remembered, usual string) (string, string) {
			dir, _ := r.folder(r.other)
			if err := os.Symlink(dir, usual); err != nil {
				r.Skip(err)
			}
			return dir, r.other
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := remember(t)
			usual, ours := r.folder(r.root)
			dir, stranger := share(r, usual)
			_, theirs := r.folder(stranger)
			r.write(filepath.Join(dir, "ours.md"), topic(ours, "Ours."))
			r.write(filepath.Join(dir, "theirs.md"), topic(theirs, "Theirs."))
			r.write(filepath.Join(dir, "MEMORY.md"), "Anybody's.")
			r.expect("n | Ours.")
		})
	}
}

func TestAMemoryFolderIsFoundWhereItWasMoved(t *testing.T) {
	r := remember(t)
	dir, _ := r.folder(r.root)
	r.write(filepath.Join(dir, "a.md"), "In the client's folder.")
	r.write(filepath.Join(r.other, "b.md"), "Behind a link.")
	_ = os.Symlink(filepath.Join(r.other, "b.md"), filepath.Join(dir, "b.md"))
	_ = os.Symlink(r.other, filepath.Join(dir, "more"))
	inside := filepath.Join(r.root, "notes")
	r.write(filepath.Join(r.root, ".claude", "settings.local.json"), fmt.Sprintf(`{"autoMemoryDirectory":%q}`, inside))
	r.write(filepath.Join(inside, "c.md"), "In the project.")
	r.env = agent.Env{"HOME=" + r.other, "CLAUDE_CONFIG_DIR=" + filepath.Join(r.home, ".claude")}
	r.expect(" | In the client's folder.", " | In the project.")
}

func TestOnlyCodexsMemoriesOfThisProjectAreRead(t *testing.T) {
	r := remember(t)
	nested, below := filepath.Join(r.root, "vendor"), filepath.Join(r.root, "api")
	r.write(filepath.Join(nested, ".git", "HEAD"), "")
	r.write(filepath.Join(below, "main.go"), "")
	group := func(name, scope, claims string, dirs ...string) string {
		s := fmt.Sprintf("# Task Group: %s\n\nscope: some work\napplies_to: cwd=%s; reuse_rule=here\n\n", name, scope)
		for i, dir := range dirs {
			s += fmt.Sprintf("## Task %d: work, success\n\n### rollout_summary_files\n\n- rollout_summaries/a.md "+
				"(cwd=%s, rollout_path=/r.jsonl, updated_at=2026-03-0%[1]dT10:00:00+00:00, done)\n\n### keywords\n\n- a, b\n\n", i+1, dir)
		}
		return s + "## Reusable knowledge\n\n" + claims + "\n\n"
	}
	top := filepath.Join(r.home, ".codex")
	r.write(filepath.Join(top, "memories", "MEMORY.md"), "- before any group\n\n"+
		group("Orders", r.root, "- one [Task 1]\n- two [Task 1][Task 2]\n- unmarked", r.root, below)+
		group("Mixed", "`"+r.root+"` and its worktrees", "- ours [Task 1]\n- both [Task 1][Task 2]\n- either\n- unlisted [Task 1][Task 3]", r.root, r.other)+
		group("Other", r.other, "- theirs [Task 1]", r.other)+
		group("Run from here", r.other, "- theirs [Task 1]", r.root)+
		group("Two", r.root+" and "+r.other, "- either [Task 1]", r.root)+
		group("Above", filepath.Dir(r.root), "- any [Task 1]", filepath.Dir(r.root))+
		group("Nested", nested, "- theirs [Task 1]", nested)+
		group("Prose", "any repository", "- any [Task 1]", r.root))
	r.write(filepath.Join(top, "memories", "memory_summary.md"), "v1\n\n## User Profile\n\nWorks on "+r.root)
	for name, dir := range map[string]string{"a.md": r.root, "b.md": r.other} {
		r.write(filepath.Join(top, "memories_v2", "rollout_summaries", name),
			"thread_id: 1\nupdated_at: 2026-04-05T10:00:00+00:00\ncwd: "+dir+"\n\n# Paging\n\nA cursor was chosen.\n")
	}
	r.expect("Paging | A cursor was chosen.", "Orders › Reusable knowledge | one [Task 1]", "Orders › Reusable knowledge | two [Task 1][Task 2]",
		"Orders › Reusable knowledge | unmarked", "Mixed › Reusable knowledge | ours [Task 1]")
	var days []string
	for _, m := range r.memories() {
		days = append(days, m.At.Format("01-02"))
	}
	if want := []string{"04-05", "03-01", "03-02", "03-02", "03-01"}; !slices.Equal(days, want) {
		t.Errorf("the dates are %v, want %v", days, want)
	}
}
