package conformance_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
)

var token = "ghp_" + strings.Repeat("aB3dE9", 6)

// forEach runs a test for each client that has some part.
func forEach(t *testing.T, has func(spec.Client) bool, test func(*testing.T, spec.Client)) {
	for _, c := range agent.Clients() {
		if has(c) {
			t.Run(c.Name, func(t *testing.T) { test(t, c) })
		}
	}
}

func all(spec.Client) bool { return true }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is a client's conformance.txtar, for a scratch home and project.
type fixture struct {
	top, project string
	env          agent.Env
	files        []txtar.File
	hooks        map[string][]byte // by event
	replies      map[string][]byte
}

func load(t *testing.T, c spec.Client) fixture {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := fixture{top: top, project: filepath.Join(top, "project"), hooks: map[string][]byte{}, replies: map[string][]byte{}}
	f.env = agent.Env{"HOME=" + filepath.Join(top, "home"), "PWD=" + f.project}
	check(t, os.Mkdir(f.project, 0o700))

	source, err := os.ReadFile(filepath.Join("..", c.Name, "testdata", "conformance.txtar"))
	if err != nil {
		t.Fatalf("%s needs a fixture, as the comment of this package describes: %v", c.Name, err)
	}
	replace := func(text, pattern, with string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(text, with)
	}
	parsed, err := template.New(c.Name).Funcs(template.FuncMap{"replace": replace}).Parse(string(source))
	check(t, err)
	var archive bytes.Buffer
	check(t, parsed.Execute(&archive, map[string]string{"Project": filepath.ToSlash(f.project), "Secret": token}))

	for _, section := range txtar.Parse(archive.Bytes()).Files {
		switch kind, event, _ := strings.Cut(section.Name, " "); kind {
		case "hook":
			f.hooks[event] = section.Data
		case "reply":
			f.replies[event] = section.Data
		default:
			f.files = append(f.files, section)
		}
	}
	return f
}

func (f fixture) owns(dir string) bool { return dir == f.project }

// write adds some sections to their files.
func (f fixture) write(t *testing.T, sections []txtar.File) {
	t.Helper()
	for _, section := range sections {
		path := filepath.Join(f.top, section.Name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if strings.HasSuffix(path, "db") {
			db, err := sql.Open("sqlite", path)
			check(t, err)
			_, err = db.ExecContext(t.Context(), string(section.Data))
			check(t, err)
			check(t, db.Close())
			continue
		}
		mode := os.O_APPEND
		if filepath.Ext(path) == ".json" {
			mode = os.O_TRUNC
		}
		file, err := os.OpenFile(path, mode|os.O_CREATE|os.O_WRONLY, 0o600)
		check(t, err)
		_, err = file.Write(section.Data)
		check(t, err)
		check(t, file.Close())
	}
}
