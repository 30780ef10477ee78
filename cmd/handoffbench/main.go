// Handoffbench scores tools that hand a coding agent's session to the next one.
// Run "handoffbench --help", and see docs/benchmark.md for the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/dev/bench"
	"github.com/baton/baton/internal/dev/bench/scenario"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "handoffbench:", text.Plain(err.Error()))
		os.Exit(1)
	}
}

const help = `Score handoff tools beside built-in baselines, with no model.

A tool is a line of sh that prints a handoff of the file {transcript}, or {}, in
{budget} tokens. It runs in a scratch repository with a scratch HOME and only your
PATH, so name a program by PATH or by an absolute path. Its output is cut at the
budget. With no tool, only the baselines run.`

type options struct {
	plan                 bench.Plan
	sessions, json, svg  string
	endpoint, api, model string
	noBaselines          bool
}

func newCommand() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:  "handoffbench [flags] [NAME=]COMMAND...",
		Long: help,
		Example: `  handoffbench 'baton=baton pass --transcript {transcript} --budget {budget}'
  handoffbench --scenarios 0 --sessions labelled/ --svg chart.svg 'mine=my-tool {}'`,
		Args:              cobra.ArbitraryArgs,
		RunE:              o.run,
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.PersistentFlags().Uint64Var(&o.plan.Seed, "seed", 1, "the seed of the scenarios")
	root.PersistentFlags().IntVar(&o.plan.Scenarios, "scenarios", 36, "how many scenarios to generate")
	f := root.Flags()
	f.IntSliceVar(&o.plan.Budgets, "budgets", []int{500, 1000, 2000, 4000, 8000}, "the budgets, in tokens")
	f.IntVar(&o.plan.Focus, "focus", 0, "the budget of hops, probes and the detailed table (default: the middle one)")
	f.IntVar(&o.plan.Chains, "chains", 6, "how many scenarios to hand on from session to session")
	f.IntVar(&o.plan.Hops, "hops", scenario.MaxHops, "how often to hand each on")
	f.DurationVar(&o.plan.Timeout, "timeout", time.Minute, "the time limit of one run of a tool")
	f.BoolVar(&o.plan.Lost, "lost", false, "list in the JSON each fact that was lost")
	f.BoolVar(&o.noBaselines, "no-baselines", false, "leave the baselines out")
	f.StringVar(&o.sessions, "sessions", "", "also score the labelled sessions in this `folder`")
	f.StringVar(&o.json, "json", "", "write all figures to this `file`")
	f.StringVar(&o.svg, "svg", "", "write a chart of retention against budget to this `file`")
	f.StringVar(&o.endpoint, "endpoint", "",
		"also ask a model at this `URL` about each handoff; its key is BATON_API_KEY")
	f.StringVar(&o.api, "api", "", "the endpoint's API, anthropic or openai (default: by its URL)")
	f.StringVar(&o.model, "model", "", "the endpoint's model")
	root.AddCommand(&cobra.Command{
		Use:   "generate FOLDER",
		Short: "Write the scenarios and their labels into a new folder",
		Args:  cobra.ExactArgs(1),
		RunE:  o.generate,
	})
	return root
}

func (o *options) generate(cmd *cobra.Command, args []string) error {
	if o.plan.Scenarios < 1 {
		return errors.New("--scenarios must be 1 or more")
	}
	if err := scenario.Save(args[0], scenario.Cases(scenario.Generate(o.plan.Seed, o.plan.Scenarios))); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s.\n", text.Count(o.plan.Scenarios, "scenario"), args[0])
	return nil
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	tools, err := o.tools(args)
	if err != nil {
		return err
	}
	if err := o.prepare(); err != nil {
		return err
	}
	o.plan.Progress = func(name string) { fmt.Fprintln(cmd.ErrOrStderr(), "Measuring", text.Line(name)) }
	report, err := bench.Run(cmd.Context(), o.plan, tools)
	if err != nil {
		return err
	}
	fmt.Fprint(cmd.OutOrStdout(), report.Table())
	data, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	var probeErr error
	if report.ProbeError != "" {
		probeErr = fmt.Errorf("the probes stopped early, and the other figures are whole: %s", report.ProbeError)
	}
	jsonErr := save(o.json, string(data)+"\n")
	svgErr := save(o.svg, report.SVG())
	return errors.Join(probeErr, jsonErr, svgErr)
}

var named = regexp.MustCompile(`(?s)^([\pL\d_.+-]+)=(.*)$`)

// tools returns the tools to measure. One that is given no name gets that of its program.
func (o *options) tools(args []string) (tools []bench.Tool, err error) {
	for _, line := range args {
		program, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		name := filepath.Base(program)
		if m := named.FindStringSubmatch(line); m != nil {
			name, line = m[1], m[2]
		}
		tool, err := bench.Command(name, line)
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	if !o.noBaselines {
		return append(tools, bench.Baselines()...), nil
	}
	if tools == nil {
		return nil, errors.New("with --no-baselines, give a tool to measure")
	}
	return tools, nil
}

// prepare completes the plan, and finds what would only fail after a long run.
func (o *options) prepare() (err error) {
	if budgets := o.plan.Budgets; o.plan.Focus == 0 && len(budgets) > 0 {
		o.plan.Focus = budgets[len(budgets)/2]
	}
	for _, path := range []string{o.json, o.svg} {
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return fmt.Errorf("cannot write %s: make its folder first", path)
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("cannot write %s: it is a folder; name a file", path)
		}
	}
	if o.json != "" && filepath.Clean(o.json) == filepath.Clean(o.svg) {
		return errors.New("--json and --svg name the same file")
	}
	if o.sessions != "" {
		o.plan.Sessions, err = scenario.Load(o.sessions)
		if err != nil {
			return err
		}
	}
	if o.endpoint == "" {
		if o.model != "" || o.api != "" {
			return errors.New("--model and --api need --endpoint")
		}
		return nil
	}
	choice := model.Choice{Name: o.model}
	o.plan.Model, err = model.Endpoint(o.endpoint, o.api, choice, model.Key(o.endpoint, os.Getenv))
	return err
}

func save(path, content string) error {
	if path == "" {
		return nil
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
