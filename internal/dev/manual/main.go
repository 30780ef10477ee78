// Manual writes what is made from the commands themselves. With no argument it writes the
// references of the commands and of their JSON, and the tables of clients, in docs/, and the plugin's
// files. Given a folder, it writes the man pages and the shells' completions there.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/baton/baton/internal/dev/plugin"
	"github.com/baton/baton/internal/frontend/cli"
)

func main() {
	var err error
	if len(os.Args) < 2 {
		err = cmp.Or(writeDocs("docs"), plugin.Write("."))
	} else {
		err = write(os.Args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func writeDocs(dir string) error {
	if err := writePages(dir); err != nil {
		return err
	}
	return writeClientTables(dir)
}

func writePages(dir string) error {
	values, err := jsonReference()
	if err != nil {
		return err
	}
	return cmp.Or(
		os.WriteFile(filepath.Join(dir, "commands.md"), []byte(reference()), 0o644),
		os.WriteFile(filepath.Join(dir, "json.md"), []byte(values), 0o644))
}

// walk calls visit on a command and on all below it.
func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		walk(sub, visit)
	}
}

func reference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Made by make manual. Change the commands, and not this file. -->\n\n" +
		"This is what `baton COMMAND --help` says. " +
		"Every command also takes `--json`; see [JSON](json.md) and [scripting](scripting.md).\n")
	walk(cli.Commands(), func(cmd *cobra.Command) {
		if !cmd.HasParent() || cmd.Name() == "help" || cmd.Parent().Name() == "completion" {
			return
		}
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		parts := []string{usage, strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+".")), cmd.Example}
		if flags := cmd.LocalFlags().FlagUsages(); flags != "" {
			parts = append(parts, strings.TrimRight(flags, "\n"))
		}
		name := strings.TrimPrefix(cmd.CommandPath(), "baton ")
		fmt.Fprintf(&b, "\n## %s\n\n```text\n%s\n```\n", name, strings.Join(parts, "\n\n"))
	})
	return b.String()
}

func write(dir string) error {
	root, man, completions := cli.Commands(), filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := cmp.Or(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	// A description is laid out already, and would be read as Markdown.
	walk(root, func(cmd *cobra.Command) {
		cmd.DisableAutoGenTag, cmd.Long = true, "```\n"+strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+"."))+"\n```"
	})
	return cmp.Or(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "baton", Manual: "baton manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "baton.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_baton")),
		root.GenFishCompletionFile(filepath.Join(completions, "baton.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "baton.ps1")))
}
