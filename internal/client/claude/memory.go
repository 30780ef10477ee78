package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/baton/baton/internal/client/notes"
	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/sys/userdirs"
)

// memory is the client's auto memory: a folder beside the transcripts of a repository's main worktree,
// with an index, MEMORY.md, and a file for each topic. The front matter of a topic describes it, and
// names the session that wrote it.
type memory struct{}

// Files looks in the usual folder of each worktree, and in any that the settings name.
func (memory) Files(env userdirs.Env, roots []string) (files []notes.File) {
	top := home.Path(env)
	dirs := []string{movedTo(env, filepath.Join(top, "settings.json"))}
	for _, root := range roots {
		dirs = append(dirs,
			filepath.Join(top, "projects", folderOf(root), "memory"),
			movedTo(env, filepath.Join(root, ".claude", "settings.json")),
			movedTo(env, filepath.Join(root, ".claude", "settings.local.json")))
	}
	var listed []string
	for _, dir := range dirs {
		target, err := filepath.EvalSymlinks(dir)
		if dir == "" || err != nil || slices.Contains(listed, target) {
			continue
		}
		listed = append(listed, target)
		files = append(files, notes.List(top, target)...)
	}
	return files
}

// movedTo returns the folder for memories that a file of settings names, or "".
func movedTo(env userdirs.Env, settings string) string {
	path, err := filepath.EvalSymlinks(settings)
	if err != nil {
		return ""
	}
	content, _ := notes.Load(path) // settings that cannot be read move nothing
	var s struct {
		Dir string `json:"autoMemoryDirectory"`
	}
	jsonl.Decode([]byte(content), &s)
	if rest, inHome := strings.CutPrefix(s.Dir, "~/"); inHome {
		return filepath.Join(userdirs.Home(env), rest)
	}
	if !filepath.IsAbs(s.Dir) {
		return ""
	}
	return s.Dir
}

// folderOf returns the name under which the client files a directory. It cuts a long one, and adds a hash.
func folderOf(dir string) string {
	const longest = 200
	name := where.Slug(dir)
	if len(name) <= longest {
		return name
	}
	var hash int32
	for _, c := range utf16.Encode([]rune(dir)) {
		hash = hash*31 + int32(c)
	}
	return name[:longest] + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

// wholeTopic is the size up to which a topic with front matter is one memory.
const wholeTopic = 2000

func (memory) Read(f notes.File, roots []string) (memories []notes.Memory, err error) {
	content, err := notes.Load(f.Path)
	if err != nil {
		return nil, err
	}
	front := outline.Parse(content).Front
	if !writtenIn(roots, f.Home, notes.Field(front, "originSessionId")) && !inOwnFolder(f, roots) {
		return nil, nil
	}
	doc := notes.Parse(content)
	subject := secret.Redact(cmp.Or(notes.Field(front, "description"), notes.Field(front, "name")))
	at := notes.Time(notes.Field(front, "modified"), f.Modified)
	if doc.Front != "" && len(doc.Body) <= wholeTopic {
		return []notes.Memory{{Title: subject, Text: cmp.Or(strings.TrimSpace(doc.Body), subject), At: at}}, nil
	}
	for _, section := range doc.Sections {
		memories = append(memories, notes.Claims(subject, section, at)...)
	}
	return slices.DeleteFunc(memories, func(m notes.Memory) bool {
		return onlyPoints(m.Text, filepath.Dir(f.Path))
	}), nil
}

// writtenIn reports whether the client still has a session, and it ran in the project.
func writtenIn(roots []string, top, session string) bool {
	if !where.IsUUID(session) || filepath.Base(session) != session {
		return false
	}
	paths := where.Glob(filepath.Join(top, "projects"), "*/"+session+".jsonl")
	return len(paths) == 1 && notes.InProject(startedIn(paths[0]), roots)
}

// inOwnFolder reports whether a file is where no other project's agent writes. Any may write to a folder that a
// setting or a link leads to, and to the usual one if its path has the same slug, as /a/b-c has with /a/b_c.
func inOwnFolder(f notes.File, roots []string) bool {
	if notes.InProject(filepath.Dir(f.Path), roots) && !isBelow(f.Path, f.Home) {
		return true
	}
	for _, root := range roots {
		folder := filepath.Join(f.Home, "projects", folderOf(root))
		if isBelow(f.Path, folder) {
			return !hasStrangers(folder, roots)
		}
	}
	return false
}

// isBelow reports whether a path without links is below dir, which may have some.
func isBelow(path, dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	return err == nil && strings.HasPrefix(path, dir+string(os.PathSeparator))
}

// hasStrangers reports whether another project's sessions are filed in a folder. It looks at up to 64.
func hasStrangers(folder string, roots []string) bool {
	paths := where.TranscriptsIn(folder, func(string) bool { return true })
	return slices.ContainsFunc(paths[:min(len(paths), 64)], func(path string) bool {
		dir := startedIn(path)
		return folderOf(dir) == filepath.Base(folder) && !slices.Contains(roots, dir) && !notes.InProject(dir, roots)
	})
}

// startedIn returns the first working directory in a transcript, or "".
func startedIn(path string) string {
	content, err := where.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = content.Close() }()
	lines := jsonl.NewReader(content)
	for range 50 {
		line, err := lines.Next()
		if err != nil {
			return ""
		}
		var r struct {
			Dir string `json:"cwd"`
		}
		jsonl.Decode(line.Data, &r)
		if r.Dir != "" {
			return r.Dir
		}
	}
	return ""
}

var (
	topicLink = pattern.Lazy(`\[[^\n]*?\]\(<?[^:)\n]+\.md(?:#[^)]*)?>?\)`)
	topicName = pattern.Lazy("`?([\\pL\\pN_./-]+\\.md)`?")
)

// onlyPoints reports whether a claim is a line of an index: one that starts with the name of a topic's file
// or a link to it, or that has few other words.
func onlyPoints(claim, dir string) bool {
	if strings.Contains(claim, "\n") {
		return false
	}
	at := topicLink().FindStringIndex(claim)
	if at == nil {
		at = topicName().FindStringSubmatchIndex(claim)
		if at == nil {
			return false
		}
		if _, isTopic := notes.Stat("", filepath.Join(dir, claim[at[2]:at[3]])); !isTopic {
			return false
		}
	}
	before, after := strings.Trim(claim[:at[0]], "*_ "), claim[at[1]:]
	return before == "" || len(before)+len(after) < 40
}
