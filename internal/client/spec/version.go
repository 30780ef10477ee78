package spec

import (
	"context"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"github.com/baton/baton/internal/sys/batchfile"
)

// Installed returns c with the flags that its program takes, which runs with env. Only a client whose flags
// depend on its version is asked for that. If the program does not tell, c is as it was.
func (c Client) Installed(ctx context.Context, program string, env []string) Client {
	if c.ForVersion == nil {
		return c
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.Env = env
	cmd.WaitDelay = time.Second
	batchfile.Adapt(cmd)
	printed, _ := cmd.Output() // a program that cannot run says why when it is started in earnest
	version := regexp.MustCompile(`(\d+)\.\d+\.\d+`).FindSubmatch(printed)
	if version == nil {
		return c
	}
	major, _ := strconv.Atoi(string(version[1]))
	c.ForVersion(&c, major)
	return c
}
