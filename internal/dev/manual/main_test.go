package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/baton/baton/internal/frontend/cli"
)

func TestTheReferencesAreCurrent(t *testing.T) {
	dir := t.TempDir()
	if err := writePages(dir); err != nil {
		t.Fatal(err)
	}
	for _, page := range []string{"commands.md", "json.md"} {
		made := must(os.ReadFile(filepath.Join(dir, page)))
		if published, err := os.ReadFile("../../../docs/" + page); err != nil || string(published) != string(made) {
			t.Errorf("docs/%s is not what the code says; run make manual (error: %v)", page, err)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestManPagesKeepTheirLayout(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(dir, "man", "baton-import.1"))
	if err != nil || !strings.Contains(string(page), "\n  envelope   from") || !strings.Contains(string(page), "dry-run") {
		t.Errorf("error %v:\n%s", err, page)
	}
}

func TestEveryCommandHasAnExampleThatItAccepts(t *testing.T) {
	walk(cli.Commands(), func(cmd *cobra.Command) {
		if checkScript(t, cmd.CommandPath(), cmd.Example) == 0 {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	})
}

func TestTheManualUsesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	calls := 0
	for _, page := range append(pages, "../../../README.md") {
		data, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range strings.Split(string(data), "```sh\n")[1:] {
			script, _, _ := strings.Cut(block, "```")
			calls += checkScript(t, page, script)
		}
	}
	if calls == 0 {
		t.Error("no example was found")
	}
}

// checkScript has each call of baton in a script parsed as the program would, and counts them.
func checkScript(t *testing.T, where, script string) (calls int) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), where)
	if err != nil {
		t.Error(err)
		return 0
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "baton" {
			continue
		}
		var args []string
		for _, word := range call.Args[1:] {
			arg, _ := expand.Literal(nil, word) // the output of another command is any word
			args = append(args, cmp.Or(arg, "word"))
		}
		cmd, rest, err := cli.Commands().Find(args)
		if calls++; err == nil && !slices.Contains(rest, "--help") && !slices.Contains(rest, "--version") {
			if err = cmd.ParseFlags(rest); err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
		}
		if err != nil {
			t.Errorf("%s: baton %s: %v", where, strings.Join(args, " "), err)
		}
	}
	return calls
}
