package speed

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A site is a repository with a home of its own. Making a large one takes minutes, so it
// is kept in BATON_BENCH_DIR, if that is set.
type site struct {
	*testing.B
	home, dir string
}

// newSite returns the site with a name, which fill has filled.
func newSite(b *testing.B, name string, fill func(site)) site {
	if os.Getenv("BATON_BIN") == "" {
		b.Skip("BATON_BIN is not set; make bench builds baton and sets it")
	}
	root := filepath.Join(cmp.Or(os.Getenv("BATON_BENCH_DIR"), b.TempDir()), name)
	s := site{b, filepath.Join(root, "home"), filepath.Join(root, "shop")}
	ready := filepath.Join(root, "ready")
	if _, err := os.Stat(ready); err == nil {
		return s
	}
	s.must(os.RemoveAll(root))
	s.file("README", "shop")
	s.run("", "git", "init", "-q", "-b", "main")
	s.commit()
	fill(s)
	s.must(os.WriteFile(ready, nil, 0o600))
	return s
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) file(name, content string) {
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(content), 0o600))
}

func (s site) commit() {
	s.run("", "git", "add", ".")
	s.run("", "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "commit", "-qm", "Start")
}

func (s site) command(input string, argv ...string) *exec.Cmd {
	if argv[0] == "baton" {
		argv = append([]string{os.Getenv("BATON_BIN")}, argv[1:]...)
	}
	git, err := exec.LookPath("git")
	s.must(err)
	cmd := exec.CommandContext(s.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.home, "PATH=" + filepath.Dir(git), "GIT_CONFIG_NOSYSTEM=1"}
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return cmd
}

func (s site) run(input string, argv ...string) {
	s.Helper()
	out, err := s.command(input, argv...).CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %v\n%s", argv, err, out)
	}
}

// prose makes up sentences from 20,000 words, of which a few are very common, as in any language.
type prose struct{ *rand.Zipf }

func newProse() prose { return prose{rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 19_999)} }

func word(rank uint64) string { return fmt.Sprintf("w%dk", rank) }

func (p prose) sentence(words int) string {
	list := make([]string, words)
	for i := range list {
		list[i] = word(p.Uint64())
	}
	return strings.Join(list, " ")
}

// fillLedger records live entries, and after them todos that are closed.
func (s site) fillLedger(live, closed int) {
	p := newProse()
	s.run("", "baton", "add", "goal", "Order history under 50 ms")
	inBatches := func(n int, line func(i int) string) {
		var lines strings.Builder
		for i := range n {
			if lines.WriteString(line(i) + "\n"); i%20_000 == 19_999 || i == n-1 {
				s.run(lines.String(), "baton", "import", "-")
				lines.Reset()
			}
		}
	}
	inBatches(live-1, func(i int) string {
		kind := []string{"decision", "note", "finding", "dead-end", "todo"}[i%5]
		return fmt.Sprintf(`{"kind":%q,"text":"%s %d","why":%q}`, kind, p.sentence(10), i, p.sentence(8))
	})
	inBatches(closed, func(i int) string {
		return fmt.Sprintf(`{"id":"s-%d","title":%q,"issue_type":"task","description":%q,"status":"closed"}`, i, p.sentence(10), p.sentence(8))
	})
}
