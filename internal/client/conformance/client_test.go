package conformance_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
)

func TestEveryFolderWithAFixtureIsInTheList(t *testing.T) {
	paths, err := filepath.Glob("../*/testdata/conformance.txtar")
	check(t, err)
	var folders []string
	for _, path := range paths {
		folders = append(folders, filepath.Base(filepath.Dir(filepath.Dir(path))))
	}
	if listed := agent.List(all); !slices.Equal(folders, listed) {
		t.Errorf("the folders with a fixture are %v, and the list has %v", folders, listed)
	}
}

func TestADescriptionIsConsistent(t *testing.T) {
	forEach(t, all, func(t *testing.T, c spec.Client) {
		for rule, holds := range map[string]bool{
			"its name is one lower-case word, as a hook's command needs": regexp.MustCompile(`^[a-z0-9]+$`).MatchString(c.Name),
			"it has a title and docs":                                    c.Title != "" && c.Docs != nil,
			"its docs say how it was tested":                             c.Docs != nil && c.Docs.Tested != "",
			"it has both hooks and a setup, or neither":                  (c.Hooks.Reply != nil) == c.Connectable(),
			"it has both AlsoRuns and IsCaller, or neither":              (c.Hooks.AlsoRuns != nil) == (c.Hooks.IsCaller != nil),
			"it can be started if it can be resumed":                     c.Startable() || !c.Resumable(),
			"its sessions can be read if it can be started":              c.Readable() || !c.Startable(),
		} {
			if !holds {
				t.Error("not so: " + rule)
			}
		}
		for _, name := range []string{c.Name, strings.ToUpper(c.Name), c.MCPName} {
			if found, _ := agent.Named(name); name != "" && found.Title != c.Title {
				t.Errorf("%q names %q", name, found.Title)
			}
		}
	})
}

func TestItsVariablesIdentifyIt(t *testing.T) {
	forEach(t, func(c spec.Client) bool { return c.Variables != nil }, func(t *testing.T, c spec.Client) {
		for _, name := range c.Variables {
			env, wantSession := agent.Env{"TERM=dumb", name + "=1"}, ""
			if c.SessionVar != "" {
				env, wantSession = append(env, c.SessionVar+"=s1"), "s1"
			}
			if client, session := env.Caller(); client != c.Name || session != wantSession {
				t.Errorf("%v is taken for %q, session %q", env, client, session)
			}
			if rest := env.WithoutCaller(); !slices.Equal(rest, agent.Env{"TERM=dumb"}) {
				t.Errorf("an agent started from it would get %v", rest)
			}
		}
	})
}

func TestItIsStartedWithThePromptLast(t *testing.T) {
	forEach(t, func(c spec.Client) bool { return c.PromptFlag != "" }, func(t *testing.T, c spec.Client) {
		extra := []string{"--model", "m"}
		ways := map[string][]string{"fresh": c.Args("the brief", "", extra)}
		if c.RunsHeadless() {
			ways["headless"] = c.HeadlessArgs("the brief", extra)
		}
		if c.Resumable() {
			ways["resumed"] = c.Args("the brief", "s1", extra)
		}
		for way, args := range ways {
			line := strings.Join(args, " ")
			if slices.Contains(args, spec.NoFlag) {
				t.Errorf("%s: %q", way, args)
			}
			namesSession := slices.Contains(args, "s1")
			if args[len(args)-1] != "the brief" || !strings.Contains(line, "--model m") || namesSession != (way == "resumed") {
				t.Errorf("%s: %q", way, args)
			}
		}
		escaped := `see \@.env`
		if c.EscapesAfter {
			escaped = `see @\.env`
		}
		if args := c.Args("see @.env", "", nil); c.Mention != "" && args[len(args)-1] != escaped {
			t.Errorf("a prompt would attach a file: %q", args)
		}
	})
}

func TestItsOwnProgramIsLookedFor(t *testing.T) {
	forEach(t, func(c spec.Client) bool { return c.Executable != "" }, func(t *testing.T, c spec.Client) {
		_, err := c.Program(agent.Env{"PATH=" + t.TempDir()}.Get)
		if err == nil || !strings.Contains(err.Error(), c.Executable+" is not on the PATH") {
			t.Errorf("error %v", err)
		}
	})
}

func TestABareRunWritesOnlyInItsOwnFolder(t *testing.T) {
	forEach(t, spec.Client.Askable, func(t *testing.T, c spec.Client) {
		home := t.TempDir()
		bare, err := c.Bare(agent.Env{"HOME=" + home}.Get)
		check(t, err)
		if written, _ := os.ReadDir(home); len(bare.Args) == 0 || len(written) > 0 {
			t.Errorf("arguments %q, and in the home %v", bare.Args, written)
		}
		for name := range bare.Files {
			if !filepath.IsLocal(name) {
				t.Errorf("it writes %s", name)
			}
		}
	})
}
