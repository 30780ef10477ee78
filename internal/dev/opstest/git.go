package opstest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Git runs git in the project. A merge may fail, since tests want its conflicts.
func (p *Project) Git(args ...string) {
	p.Helper()
	out, err := p.gitCommand(args).CombinedOutput()
	if err != nil && args[0] != "merge" {
		p.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p *Project) gitCommand(args []string) *exec.Cmd {
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	cmd := exec.Command("git", slices.Concat(identity, args)...)
	cmd.Dir = p.Dir
	cmd.Env = p.Env()
	return cmd
}

// gitBinDir returns the folder that the git program is in.
func (p *Project) gitBinDir() string {
	git, err := exec.LookPath("git")
	p.Must(err)
	return filepath.Dir(git)
}

// GitOutput runs git with input, and returns its output without the space around it.
func (p *Project) GitOutput(input string, args ...string) string {
	p.Helper()
	cmd := p.gitCommand(args)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	p.Must(err)
	return strings.TrimSpace(string(out))
}

// Repository returns a digest of the names, sizes and times of all that git keeps.
// It leaves out the ledger.
func (p *Project) Repository() string {
	sum := sha256.New()
	_ = filepath.WalkDir(filepath.Join(p.Dir, ".git"), func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.Name() == "baton" {
			return filepath.SkipDir
		}
		if strings.Contains(path, "objects") { // git changes the time of an object that it is given again
			fmt.Fprintln(sum, path)
		} else if info, err := d.Info(); err == nil && !d.IsDir() {
			fmt.Fprintln(sum, path, info.Size(), info.ModTime())
		}
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// LogRefs returns the names of baton's refs.
func (p *Project) LogRefs() []string {
	return strings.Fields(p.GitOutput("", "for-each-ref", "--format=%(refname)", "refs/baton/"))
}

// Reachable returns the contents of every object that a ref reaches.
func (p *Project) Reachable() string {
	objects := p.GitOutput("", "rev-list", "--all", "--objects", "--no-object-names")
	return p.GitOutput(objects+"\n", "cat-file", "--batch")
}

// Tamper rewrites one file of a ref's snapshot.
func (p *Project) Tamper(ref, name string, change func(string) string) {
	old := p.GitOutput("", "rev-parse", ref+":"+name)
	blob := p.GitOutput(change(p.GitOutput("", "cat-file", "blob", old)+"\n"), "hash-object", "-w", "--stdin")
	tree := p.GitOutput(strings.ReplaceAll(p.GitOutput("", "ls-tree", ref), old, blob)+"\n", "mktree")
	p.Git("update-ref", ref, p.GitOutput("", "commit-tree", "-m", "Tamper", tree))
}
