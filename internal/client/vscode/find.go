package vscode

import (
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/client/copilot"
	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is VS Code's: the events of Copilot CLI with other tools, one file a
// session, in the storage of its workspace.
type format struct{}

// Transcripts returns all sessions: a workspace's folder is named by a hash.
func (f format) Transcripts(env userdirs.Env, _ string) []string {
	return f.Locate(env, "")
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	home := userdirs.Home(env)
	data := []string{
		filepath.Join(home, ".vscode-server", "data"),
		filepath.Join(home, ".vscode-server-insiders", "data"),
	}
	for _, apps := range []userdirs.Folder{userdirs.XDGConfig, userdirs.MacApps, userdirs.WindowsApps} {
		config := apps.Path(env)
		data = append(data, filepath.Join(config, "Code"), filepath.Join(config, "Code - Insiders"))
	}
	var paths []string
	for _, dir := range data {
		for _, workspace := range where.Glob(dir, "User/workspaceStorage/*") {
			transcripts := filepath.Join(workspace, "GitHub.copilot-chat", "transcripts")
			paths = append(paths, where.Glob(transcripts, "*.jsonl")...)
		}
	}
	return where.Named(paths, id)
}

// SubagentFiles returns nothing: subagents have no transcripts of their own.
func (format) SubagentFiles(trail.Session) []string { return nil }

// Recognizes reports whether line opens a session in VS Code.
func (format) Recognizes(line []byte) bool {
	opens, inEditor := copilot.Opens(line)
	return opens && inEditor
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	s := rec.Session
	unknown := s.ID == ""
	whole = copilot.Dialect{Tool: tool, Canned: canned, Replays: true}.Read(rec, line)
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
