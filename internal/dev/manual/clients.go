package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
)

// A clientTable has a row for each client that has some part. It stands in its page
// between the comments "clients: NAME" and "/clients".
type clientTable struct {
	page, name string
	columns    []string
	has        func(spec.Client) bool
	row        func(spec.Client) []string
}

var clientTables = []clientTable{
	{
		page:    "handoffs.md",
		name:    "abilities",
		columns: []string{"Agent", "baton reads its sessions", "starts it", "resumes it", "How it was tested"},
		has:     func(spec.Client) bool { return true },
		row: func(c spec.Client) []string {
			starts := yesOrNo(c.Startable())
			if !c.Startable() {
				starts += "; use `--copy`"
			}
			resumes := yesOrNo(c.Resumable())
			if c.Docs.Resuming != "" {
				resumes += "; " + c.Docs.Resuming
			}
			return []string{"`" + c.Name + "`", yesOrNo(c.Readable()), starts, resumes, c.Docs.Tested}
		},
	},
	{
		page:    "handoffs.md",
		name:    "transcripts",
		columns: []string{"Agent", "Where baton looks", "Moved by", "What the transcript lacks"},
		has:     spec.Client.Readable,
		row: func(c spec.Client) []string {
			return []string{"`" + c.Name + "`", c.Docs.Transcripts, c.Docs.TranscriptsMovedBy, c.Docs.TranscriptsLack}
		},
	},
	{
		page: "hooks.md",
		name: "hooks",
		columns: []string{
			"Client", "First brief", "After a compaction", "Line for you", "Context and plan", "Tested with",
		},
		has: spec.Client.Connectable,
		row: func(c spec.Client) []string {
			showsLine := len(c.Hooks.Reply("SessionStart", spec.HookReply{Line: "a line"}).WithoutEmpty()) > 0
			d := c.Docs
			return []string{c.Title, d.FirstBrief, d.AfterCompaction, yesOrNo(showsLine), d.Usage, d.TestedWith}
		},
	},
	{
		page:    "setup.md",
		name:    "project files",
		columns: []string{"Agent", "Hooks", "MCP server", "Instructions"},
		has:     spec.Client.Connectable,
		row: func(c spec.Client) []string {
			f := c.Docs.ProjectFiles
			return []string{c.Name, f.Hooks, f.Server, f.Instructions}
		},
	},
	{
		page:    "setup.md",
		name:    "user files",
		columns: []string{"Agent", "Folder", "Moved by", "Hooks", "MCP server", "Instructions"},
		has:     spec.Client.Connectable,
		row: func(c spec.Client) []string {
			f := c.Docs.UserFiles
			return []string{c.Name, c.Docs.UserFolder, c.Docs.UserFolderMovedBy, f.Hooks, f.Server, f.Instructions}
		},
	},
	{
		page:    "setup.md",
		name:    "approvals",
		columns: []string{"Agent", "In a project, it asks you to", "Until you do"},
		has:     spec.Client.Connectable,
		row:     func(c spec.Client) []string { return []string{c.Name, c.Docs.Approvals, c.Docs.UntilApproved} },
	},
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (t clientTable) markdown() string {
	var b strings.Builder
	writeRow(&b, t.columns)
	b.WriteString("|" + strings.Repeat(" --- |", len(t.columns)) + "\n")
	for _, c := range agent.Clients() {
		if t.has(c) {
			writeRow(&b, t.row(c))
		}
	}
	return b.String()
}

func writeRow(b *strings.Builder, cells []string) {
	b.WriteString("|")
	for _, cell := range cells {
		if cell != "" {
			b.WriteString(" " + cell)
		}
		b.WriteString(" |")
	}
	b.WriteString("\n")
}

// replaceIn returns a page with the table as it should now be.
func (t clientTable) replaceIn(page string) (string, error) {
	start := "<!-- clients: " + t.name + ". Made by make manual from internal/client. -->\n"
	const end = "<!-- /clients -->\n"
	before, rest, started := strings.Cut(page, start)
	_, after, ended := strings.Cut(rest, end)
	if !started || !ended {
		return "", fmt.Errorf("%s needs the lines %q and %q around a table", t.page, start, end)
	}
	return before + start + "\n" + t.markdown() + "\n" + end + after, nil
}

// writeClientTables brings the tables up to date in the pages in dir.
func writeClientTables(dir string) error {
	for _, t := range clientTables {
		path := filepath.Join(dir, t.page)
		page, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		updated, err := t.replaceIn(string(page))
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(updated), 0o644); err != nil {
			return err
		}
	}
	return nil
}
