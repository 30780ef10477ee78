package antigravity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Antigravity's log of a conversation: JSON Lines, one step a line, in a folder of the conversation's.
// Its main store is protobuf with no published schema.
type format struct{}

const generated = ".system_generated"

// Transcripts returns all conversations, which are not filed by folder.
func (f format) Transcripts(env userdirs.Env, _ string) []string { return f.Locate(env, "") }

// Locate returns the logs of the conversations whose id starts with id.
func (format) Locate(env userdirs.Env, id string) (paths []string) {
	for _, app := range []string{"antigravity", "antigravity-cli", "antigravity-ide"} {
		for _, dir := range where.Glob(filepath.Join(userdirs.Home(env), ".gemini", app, "brain"), "*") {
			if strings.HasPrefix(filepath.Base(dir), id) {
				paths = append(paths, logIn(dir))
			}
		}
	}
	return paths
}

// logIn returns the log in a conversation's folder. The one that every version writes cuts long texts.
func logIn(dir string) string {
	full := filepath.Join(dir, generated, "logs", "transcript_full.jsonl")
	if _, err := os.Stat(full); err == nil {
		return full
	}
	return filepath.Join(dir, generated, "logs", "transcript.jsonl")
}

// conversationOf returns the folder of a log's conversation, or "" if the log has been taken out of it.
func conversationOf(log string) string {
	dir := filepath.Dir(filepath.Dir(log))
	if filepath.Base(dir) != generated {
		return ""
	}
	return filepath.Dir(dir)
}

// SubagentFiles returns the logs of a conversation's subagents, and of theirs.
func (format) SubagentFiles(s trail.Session) (paths []string) {
	family := []string{conversationOf(s.Path)}
	for i := 0; i < len(family) && family[0] != ""; i++ {
		for _, note := range where.Glob(filepath.Join(family[i], generated, "subagents"), "*.json") {
			dir := filepath.Join(filepath.Dir(family[0]), strings.TrimSuffix(filepath.Base(note), ".json"))
			if _, err := os.Stat(logIn(dir)); err == nil && !slices.Contains(family, dir) {
				family = append(family, dir)
				paths = append(paths, logIn(dir))
			}
		}
	}
	return paths
}

// SubagentName returns the id of a subagent's conversation.
func (format) SubagentName(log string) string { return filepath.Base(conversationOf(log)) }
