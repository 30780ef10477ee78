package config_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/local/config"
)

// A place is a scratch home and project.
type place struct{ home, root string }

// newPlace writes the user's settings and the project's, unless they are "".
func newPlace(t *testing.T, user, project string) place {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := place{home: filepath.Join(top, "home"), root: filepath.Join(top, "shop")}
	write(t, config.UserFile(p.env), user)
	write(t, filepath.Join(p.root, config.ProjectFile), project)
	return p
}

func (p place) env(name string) string { return map[string]string{"HOME": p.home}[name] }

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if content == "" {
		return
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestDefaults(t *testing.T) {
	noHome := func(string) string { return "" }
	s, err := config.Load(t.TempDir(), noHome)
	if err != nil || s.Shared() || s.Hooks.Budget != 2000 || !s.Hooks.HoldEffects || s.Hooks.AskAtStop {
		t.Errorf("%+v, error %v", s, err)
	}
}

func TestTheProjectOverridesTheUserKeyByKey(t *testing.T) {
	p := newPlace(t, "[hooks]\nbudget = 500\nask_at_stop = true\n", "sync = 'auto'\n[hooks]\nbudget = 900\n")
	s, err := config.Load(p.root, p.env)
	if err != nil || s.Hooks.Budget != 900 || !s.Hooks.AskAtStop || !s.Hooks.HoldEffects || !s.Shared() {
		t.Errorf("%+v, error %v", s, err)
	}
}

func TestAFileWithAFaultIsLeftOutWhole(t *testing.T) {
	for fault, want := range map[string]string{
		"sync = 'always'":                `"manual" or "auto"`,
		"sync = true":                    "line 2: the value has the wrong type",
		"sync = ":                        "line 2",
		"rotation.context_percent = 0.8": "from 1 to 100",
		"rotation.plan_percent = 101":    "from 1 to 100",
		"curate.todo_days = 0":           "at least 1",
		strings.Repeat("#", 64<<10):      "at most 64 KiB",
	} {
		p := newPlace(t, "hooks.budget = 500\n", "hooks.budget = 900\n"+fault+"\n")
		s, err := config.Load(p.root, p.env)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), config.ProjectFile) {
			t.Errorf("%.40s: error %v, want %q", fault, err, want)
		}
		if s.Hooks.Budget != 500 {
			t.Errorf("%.40s: the budget is %d, want the user's", fault, s.Hooks.Budget)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const plain = "[hooks]\r\nbudget = 900\r\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00"
	for _, content := range []string{plain, "\ufeff" + plain, utf16} {
		p := newPlace(t, "", content)
		if s, err := config.Load(p.root, p.env); err != nil || s.Hooks.Budget != 900 {
			t.Errorf("%q: budget %d, error %v", content, s.Hooks.Budget, err)
		}
	}
}

func TestUnknownKeysAreListedAndNoFault(t *testing.T) {
	p := newPlace(t, "", "[hooks]\nbudget = 900\nbugdet = 1\n")
	if s, err := config.Load(p.root, p.env); err != nil || s.Hooks.Budget != 900 {
		t.Errorf("%+v, error %v", s, err)
	}
	want := []string{"hooks.bugdet in " + filepath.Join(p.root, config.ProjectFile)}
	if got := config.Unknown(p.root, p.env); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyTheUserCanTurnOnReviewInAClient(t *testing.T) {
	const review = "mcp.review = true\n"
	expect := func(name string, p place, wantOn, wantIgnored bool) {
		t.Helper()
		if on, ignored := config.ReviewInClient(p.root, true, p.env); on != wantOn || (ignored != nil) != wantIgnored {
			t.Errorf("%s: on %v, ignored %v", name, on, ignored)
		}
		if s, _ := config.Load(p.root, p.env); s.MCP.Review {
			t.Errorf("%s: Load passes it on", name)
		}
	}
	expect("nobody", newPlace(t, "", ""), false, false)
	expect("the user", newPlace(t, review, ""), true, false)
	expect("the project", newPlace(t, "", review), false, true)
	expect("both", newPlace(t, review, review), true, true)

	inside := newPlace(t, "", "")
	inside.home = filepath.Join(inside.root, "home")
	write(t, config.UserFile(inside.env), review)
	expect("a home in the checkout", inside, false, true)

	linked := newPlace(t, "", "")
	if err := os.Symlink(filepath.Join(linked.root, "mine.toml"), config.UserFile(linked.env)); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(linked.root, "mine.toml"), review)
	expect("a link into the checkout", linked, false, true)
}
