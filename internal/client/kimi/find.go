package kimi

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Kimi Code's: a folder for each session, within one for its workspace. Each of the session's
// agents has a log of events there, in JSON Lines.
type format struct{}

// logs returns the main logs of the sessions whose id starts with id, in the workspaces that keep accepts.
func logs(env userdirs.Env, keep func(workspace string) bool, id string) (paths []string) {
	top := filepath.Join(home.Path(env), "sessions")
	workspaces, _ := os.ReadDir(top)
	for _, workspace := range workspaces {
		if !strings.HasPrefix(workspace.Name(), "wd_") || !keep(workspace.Name()) {
			continue
		}
		dir := filepath.Join(top, workspace.Name())
		sessions, _ := os.ReadDir(dir)
		for _, session := range sessions {
			if strings.HasPrefix(session.Name(), id) {
				paths = append(paths, filepath.Join(dir, session.Name(), "agents", "main", "wire.jsonl"))
			}
		}
	}
	return paths
}

// Transcripts returns the files that may be sessions in root or below it.
func (format) Transcripts(env userdirs.Env, root string) []string {
	var known struct {
		Workspaces map[string]struct {
			Root string `json:"root"`
		} `json:"workspaces"`
	}
	where.ReadJSON(filepath.Join(home.Path(env), "workspaces.json"), &known)
	return logs(env, func(workspace string) bool {
		dir := known.Workspaces[workspace].Root
		_, below := shell.Within(root, dir)
		return root == "" || dir == "" || below || isOf(workspace, root)
	}, "")
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	return logs(env, func(string) bool { return true }, id)
}

// isOf reports whether a workspace's folder is named after dir.
func isOf(workspace, dir string) bool {
	return strings.HasSuffix(workspace, fmt.Sprintf("_%.6x", sha256.Sum256([]byte(filepath.ToSlash(dir)))))
}

// folderOf returns the folder of the session that a log belongs to.
func folderOf(log string) string { return filepath.Dir(filepath.Dir(filepath.Dir(log))) }

func agentOf(log string) string { return filepath.Base(filepath.Dir(log)) }

// RanIn reports whether a session is filed under dir.
func (format) RanIn(s trail.Session, dir string) bool {
	return isOf(filepath.Dir(folderOf(s.Path)), dir)
}

// SubagentFiles returns the logs of a session's other agents.
func (format) SubagentFiles(s trail.Session) []string {
	if agentOf(s.Path) != "main" {
		return nil
	}
	all := where.Glob(folderOf(s.Path), "agents/*/wire.jsonl")
	return slices.DeleteFunc(all, func(path string) bool { return agentOf(path) == "main" })
}

// SubagentName returns that of the log's folder.
func (format) SubagentName(log string) string { return agentOf(log) }
