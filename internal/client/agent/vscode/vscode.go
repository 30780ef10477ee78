// Package vscode finds and reads the transcripts of the agent in VS Code.
package vscode

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/client/agent/copilot"
	"github.com/baton/baton/internal/client/agent/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// Format is VS Code's: the events of Copilot CLI with other tools, one file a
// session, in the storage of its workspace.
type Format struct{}

// Transcripts returns all sessions: a workspace's folder is named by a hash.
func (f Format) Transcripts(home string, getenv func(string) string, _ string) []string {
	return f.Locate(home, getenv, "")
}

// Locate returns the files that may be the session whose id starts with id.
func (Format) Locate(home string, getenv func(string) string, id string) []string {
	data := []string{filepath.Join(home, ".vscode-server", "data"), filepath.Join(home, ".vscode-server-insiders", "data")}
	for _, config := range []string{
		cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")),
		filepath.Join(home, "Library", "Application Support"),
		cmp.Or(getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming")),
	} {
		data = append(data, filepath.Join(config, "Code"), filepath.Join(config, "Code - Insiders"))
	}
	var paths []string
	for _, dir := range data {
		for _, workspace := range where.Glob(dir, "User/workspaceStorage/*") {
			paths = append(paths, where.Glob(filepath.Join(workspace, "GitHub.copilot-chat", "transcripts"), "*.jsonl")...)
		}
	}
	return where.Named(paths, id)
}

// Helpers returns nothing: subagents have no transcripts of their own.
func (Format) Helpers(trail.Session) []string { return nil }

// Recognizes reports whether line opens a session in VS Code.
func (Format) Recognizes(line []byte) bool {
	opens, inEditor := copilot.Opens(line)
	return opens && inEditor
}

// Read records what one line says.
func (Format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	s, unknown := rec.Session, rec.Session.ID == ""
	whole = copilot.Dialect{Tool: tool, Replays: true}.Read(rec, line)
	if unknown && s.ID != "" && s.Dir == "" {
		s.Dir = folderOf(s.Path)
	}
	return whole
}

// folderOf returns the folder of the workspace that keeps a transcript, or "".
func folderOf(transcript string) string {
	var workspace struct {
		Folder string `json:"folder"`
	}
	if dir := filepath.Dir(transcript); filepath.Base(dir) == "transcripts" {
		data, _ := os.ReadFile(filepath.Join(dir, "..", "..", "workspace.json"))
		jsonl.Decode(data, &workspace)
	}
	return where.FromURL(workspace.Folder)
}
