package agent

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

// Args returns the arguments that start c for a person, with the user's extra
// arguments and a first prompt, in the session with the given id if there is one.
func (c Client) Args(prompt, resume string, extra []string) []string {
	args := slices.Clone(extra)
	if resume != "" {
		args = c.Resume(resume, extra)
	}
	if prompt == "" {
		return args
	}
	if c.Mention != "" {
		// Stored text must not make a client send files to its model.
		prompt = regexp.MustCompile(c.Mention).ReplaceAllLiteralString(prompt, `\@`)
	}
	return append(args, c.PromptFlag, prompt)
}

// HeadlessArgs is [Client.Args] for a session with nobody at it.
func (c Client) HeadlessArgs(prompt string, extra []string) []string {
	last := len(c.Headless) - 1
	c.PromptFlag = c.Headless[last]
	return c.Args(prompt, "", slices.Concat(c.Headless[:last], extra))
}

// FitsInArgument reports whether prompt reaches a program whole as an argument.
// Linux allows one 128 KiB. On Windows the agents are batch files, which cut an
// argument at its first line and interpret the rest.
func FitsInArgument(prompt string) bool { return runtime.GOOS != "windows" && len(prompt) < 100<<10 }

// Program returns the path of c's program, from the PATH of env.
func (c Client) Program(env Env) (string, error) {
	for _, dir := range filepath.SplitList(cmp.Or(env.Get("PATH"), env.Get("Path"))) {
		if !filepath.IsAbs(dir) {
			continue // a repository must not be able to supply the program
		}
		if path, err := exec.LookPath(filepath.Join(dir, c.Name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot start %s: %s is not on the PATH; install it, or name no agent and paste the brief yourself", c.Title, c.Name)
}
