package handing

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"github.com/spf13/pflag"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/tmux"
)

// passElsewhere is baton pass inside an agent, which has the terminal. It has the same command run on another.
func (a Commands) passElsewhere(ctx context.Context, l *txn.Ledger, p passFlags, flags *pflag.FlagSet) error {
	referral, err := handoff.Refer(ctx, l, p.PassOptions)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := passArgs(p, flags, referral)
	variables := ""
	if dir := l.Env.Get("BATON_DIR"); dir != "" {
		variables = "BATON_DIR=" + shell.Line(l.Abs(dir)) + " "
	}

	if tmux.IsRunning() {
		inPane := variables
		if p.Say != "" { // an agent may have written it, and a terminal must not make it the user's
			inPane += "AI_AGENT=" + shell.Line(l.Actor.Client) + " "
		}
		err := tmux.Split(ctx, lineIn(l.Opts.Dir, inPane, self, args), !referral.SharedEnv)
		if err == nil {
			// Some clients have their model answer this.
			a.Out.Say("%s takes over in a new tmux pane, so do no more of this work here", p.To)
			return nil
		}
		a.Out.Say("%v", err)
	}
	if _, err := exec.LookPath("baton"); err == nil {
		self = "baton"
	}
	a.Out.Say("%s needs a terminal of its own. Run this in another one, or here after you quit:", p.To)
	if err := a.Out.Print(nil, lineIn(l.Opts.Dir, variables, self, args)+"\n"); err != nil {
		return err
	}
	return command.WithStatus(command.Refused, errors.New("nothing is handed over until you do"))
}

// passArgs returns the arguments of the command as it was given, with the session named.
func passArgs(p passFlags, flags *pflag.FlagSet, r handoff.Referral) []string {
	args := []string{"pass", p.To}
	if r.Session != "" {
		args = append(args, "--session", r.Session)
	}
	if r.Transcript != "" {
		args = append(args, "--transcript", r.Transcript)
	}
	flags.Visit(func(f *pflag.Flag) {
		switch value := f.Value.String(); {
		case f.Value.Type() != "bool":
			args = append(args, "--"+f.Name, value)
		case value == "true":
			args = append(args, "--"+f.Name)
		}
	})
	if len(p.extra) > 0 {
		args = append(append(args, "--"), p.extra...)
	}
	return args
}

// lineIn returns a line for a POSIX shell that runs a program in a folder, after assignments that end in a space.
func lineIn(dir, assignments, program string, args []string) string {
	return shell.Line("cd", dir) + " && " + assignments + shell.Line(append([]string{program}, args...)...)
}
