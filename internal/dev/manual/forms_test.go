package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/frontend/cli"
)

// TestMain lets the test's own program stand in for baton.
func TestMain(m *testing.M) {
	if os.Getenv("BE_BATON") != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	m.Run()
}

func TestEveryCommandHasAFormOrPrintsNoValue(t *testing.T) {
	none := []string{"baton", "help", "completion", "hook", "mcp", "serve", "serve project", "serve token", "start"}
	walk(cli.Commands(), func(cmd *cobra.Command) {
		name := strings.TrimPrefix(cmd.CommandPath(), "baton ")
		has := slices.ContainsFunc(cli.Forms(), func(f cli.Form) bool { return f.Command == name })
		if has == (slices.Contains(none, name) || strings.HasPrefix(name, "completion ")) {
			t.Errorf("%s must be either in cli.Forms or among the commands that print no value", name)
		}
	})
}

func TestEachFormPrintsWhatTheReferenceSays(t *testing.T) {
	s := newScratch(t)
	agenttest.Claude(t, s.home, s.dir).User("Find out why /orders is slow").Run("git status", 0, "clean").Say("It is the join on a string.")
	s.person("init", "claude", "--dry-run")
	s.person("doctor")
	s.person("task NAME", "orders")
	s.person("task")
	s.person("sessions")
	s.person("pass")
	s.person("distill", "--endpoint", "http://127.0.0.1:1/v1", "--model", "m", "--dry-run")
	s.person("add", "check", "git works", "--command", "git version")
	s.person("run", "--claim", "git has a version", "--", "git", "version")
	s.person("verify")
	s.person("relay", "--acp", "idle=git version")
	s.person("brief")
	s.person("status")

	propose := func(text string) string { return s.agent("add", "", "decision", text, "--on", "db")["id"].(string) }
	first, second := propose("Add an index"), propose("Add a cache")
	s.person("review")
	s.person("approve", first)
	s.person("reject", second, "--why", "no new service")
	s.person("show", first)
	s.person("log")
	s.person("search", "index")
	s.person("search --everywhere", "index")
	s.person("sessions --everywhere")
	s.person("why", "db")
	s.person("close", first, "--why", "done")
	s.person("redact", second)
	s.person("review --policy", "all")
	s.person("curate")

	s.person("once", "tag", "--", "git", "version")
	for verb, flags := range map[string][]string{"done": nil, "fail": nil, "resolve": {"--not-done"}} {
		s.person("effect begin", verb)
		s.person("effect "+verb, append(flags, verb)...)
	}
	s.agent("effect hold", `{"result":"sent"}`+"\n", "mail")
	s.person("effect")
	s.person("effect list")
	s.agent("values", `{"operations":[{"op":"put","key":"k","value":"v"},{"op":"get","key":"k"}]}`)
	s.agent("memory", `{"command":"view","path":"/memories"}`)

	s.person("export", "--format", "md")
	s.person("export", "-o", "../handoff.json")
	s.person("import", "../handoff.json")
	s.person("backup", "../backup")
	s.person("restore", "../backup")
	s.person("sync --dry-run")
	s.person("sync", "--yes")
	s.person("share", "--dry-run")
	s.person("redact STRING")
	s.person("fsck")
	s.person("ui", "--no-open")
	s.person("task --rename", "history")
	s.person("task --done", "--force")
	s.person("task NAME", "login")
	s.person("task NAME", "mail")
	s.person("task --done NAME NAME", "login", "mail", "--force")
	agenttest.CodexAt(t, s.home, s.dir, time.Now().AddDate(0, -1, 0), nil).User("Rename the table").Edit("db.go")
	s.person("pass", "--from", "codex")
	s.person("task --done --idle")

	s.must("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "../reviewer")
	s.person("key", "--ssh", "../reviewer")
	s.must("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "../other")
	s.person("review --add-reviewer", "../reviewer.pub")
	s.person("review --add-reviewer", "../other.pub")
	s.person("review --reviewers")
	s.person("review --remove-reviewer", "../other.pub")

	s.person("serve project create", "shop")
	s.person("serve project list")
	token := s.person("serve token create", "shop", "ci")["id"].(string)
	s.person("serve token list", "shop")
	s.person("serve token revoke", "shop", token)

	for _, f := range cli.Forms() {
		if !s.tried[formName(f)] {
			t.Errorf("this test does not run baton %s", formName(f))
		}
	}
}

// A scratch is a home with a repository and its remote.
type scratch struct {
	*testing.T
	home, dir string
	terminal  *os.File
	tried     map[string]bool
}

func newScratch(t *testing.T) *scratch {
	control, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = terminal.Close(), control.Close() })
	home := must(filepath.EvalSymlinks(t.TempDir()))
	s := &scratch{t, home, home, terminal, map[string]bool{}}
	s.must("git", "init", "-q", "--bare", "remote")
	s.must("git", "clone", "-q", "remote", "shop")
	s.dir = filepath.Join(home, "shop")
	s.must("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-q", "--allow-empty", "-m", "Start")
	return s
}

// command has only git, ssh-keygen and a shell on its PATH, and so none of the machine's agents.
func (s *scratch) command(program string, args ...string) *exec.Cmd {
	bin := filepath.Join(s.home, "bin")
	if os.Mkdir(bin, 0o700) == nil {
		for _, tool := range []string{"git", "ssh-keygen", "sh"} {
			if err := os.Symlink(must(exec.LookPath(tool)), filepath.Join(bin, tool)); err != nil {
				s.Fatal(err)
			}
		}
	}
	cmd := exec.CommandContext(s.Context(), program, args...)
	cmd.Dir, cmd.Env = s.dir, []string{"BE_BATON=1", "HOME=" + s.home, "PATH=" + bin, "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func (s *scratch) must(program string, args ...string) {
	if out, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

func (s *scratch) person(form string, args ...string) map[string]any {
	s.Helper()
	return s.check(form, args, func(cmd *exec.Cmd) { cmd.Stdin = s.terminal })
}

func (s *scratch) agent(form, input string, args ...string) map[string]any {
	s.Helper()
	return s.check(form, args, func(cmd *exec.Cmd) { cmd.Stdin = strings.NewReader(input) })
}

// check runs a form, compares each value that it prints with its type, and returns the last.
func (s *scratch) check(form string, args []string, prepare func(*exec.Cmd)) map[string]any {
	s.Helper()
	forms := cli.Forms()
	f := forms[slices.IndexFunc(forms, func(f cli.Form) bool { return formName(f) == form })]
	cmd := s.command(must(os.Executable()), slices.Concat([]string{"--json"}, strings.Fields(strings.ReplaceAll(form, " NAME", "")), args)...)
	var said bytes.Buffer
	cmd.Stderr = &said
	prepare(cmd)
	out := json.NewDecoder(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	var last any
	for value := any(nil); out.Decode(&value) == nil; value = nil {
		if err := conforms(value, reflect.TypeOf(f.Prints)); err != nil {
			s.Errorf("baton %s: %v", form, err)
		}
		if last = value; form == "ui" { // it serves until it is ended
			_ = cmd.Process.Kill()
		}
	}
	_ = cmd.Wait() // a command may print its value and fail, as doctor does
	if list, ok := last.([]any); last == nil || ok && len(list) == 0 {
		s.Fatalf("baton %s printed nothing to compare:\n%s", form, &said)
	}
	s.tried[form] = true
	object, _ := last.(map[string]any)
	return object
}

// conforms says how a decoded value differs from what the reference says of a type.
func conforms(value any, t reflect.Type) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	want, ok := jsonType(t, label), false
	var inner []any
	switch v := value.(type) {
	case bool:
		ok = want == "boolean"
	case float64:
		ok = want == "number" || want == "integer" && v == float64(int64(v))
	case string:
		_, err := time.Parse(time.RFC3339, v)
		ok = want == "string" || want == "time" && err == nil
	case []any:
		ok, inner = t.Kind() == reflect.Slice, v
	case map[string]any:
		if t.Kind() == reflect.Struct {
			return hasMembers(maps.Clone(v), t)
		}
		ok, inner = t.Kind() == reflect.Map, slices.Collect(maps.Values(v))
	}
	if !ok {
		return fmt.Errorf("%v is no %s", value, want)
	}
	for _, item := range inner {
		if err := conforms(item, t.Elem()); err != nil {
			return err
		}
	}
	return nil
}

func hasMembers(object map[string]any, t reflect.Type) error {
	for _, m := range members(t) {
		if value, has := object[m.name]; has || !m.optional {
			if err := conforms(value, m.Type); err != nil {
				return fmt.Errorf("%s.%s: %w", label(t), m.name, err)
			}
		}
		delete(object, m.name)
	}
	if len(object) > 0 {
		return fmt.Errorf("%s has no members %v", label(t), slices.Sorted(maps.Keys(object)))
	}
	return nil
}
