package opstest

import (
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/frontend/server"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// A Server is a real server on loopback, whose database can be put back and whose network can fail.
type Server struct {
	*testing.T
	URL          string              // that of its project
	Tokens       map[hub.Role]string // the secret of a token for each role
	Down         atomic.Bool         // while set, every connection is dropped
	LosesAnswers atomic.Bool         // while set, pushes are carried out and their answers are lost

	data    string // the folder of the database and the cache
	first   ServerBackup
	db      *hub.Hub
	journal *hub.Journal
	serving atomic.Pointer[server.Server]
}

// NewServer starts a server with one project, and a token for each role. It stops with the test.
func NewServer(t *testing.T) *Server {
	s := &Server{T: t, Tokens: map[hub.Role]string{}, data: t.TempDir()}
	s.journal = Must(hub.OpenJournal(t.Context(), filepath.Join(t.TempDir(), "journal.db")))
	s.start()
	t.Cleanup(func() { _ = errors.Join(s.db.Close(), s.journal.Close()) })
	shop := Must(replica.CreateProject(t.Context(), s.db, "shop"))
	for _, role := range hub.Roles() {
		s.Tokens[role] = Must(s.db.CreateToken(t.Context(), shop, string(role), role, time.Now(), 1)).Secret
	}
	s.first = s.Backup()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case s.Down.Load():
			panic(http.ErrAbortHandler)
		case s.LosesAnswers.Load() && r.Method == http.MethodPost:
			s.serving.Load().ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		s.serving.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	s.URL = web.URL + "/v1/projects/shop"
	return s
}

func (s *Server) start() {
	s.db = Must(hub.Open(s.Context(), filepath.Join(s.data, "hub.db")))
	cfg := server.Config{Cache: filepath.Join(s.data, "cache"), Journal: s.journal, Log: slog.New(slog.DiscardHandler)}
	s.serving.Store(Must(server.New(s.Context(), s.db, cfg)))
}

// whileStopped stops the server, calls fn, and starts the server again. No request may be under way.
func (s *Server) whileStopped(fn func() error) {
	s.Helper()
	if err := errors.Join(s.db.Close(), fn()); err != nil {
		s.Fatal(err)
	}
	s.start()
}

// A ServerBackup is the path of a copy of a server's data folder.
type ServerBackup string

// Backup copies the data folder, with the database and the cache.
func (s *Server) Backup() ServerBackup {
	dir := s.TempDir()
	s.whileStopped(func() error { return os.CopyFS(dir, os.DirFS(s.data)) })
	return ServerBackup(dir)
}

// RestoreFolder puts back the whole data folder. The journal is not in it.
func (s *Server) RestoreFolder(b ServerBackup) {
	s.whileStopped(func() error { return errors.Join(os.RemoveAll(s.data), os.CopyFS(s.data, os.DirFS(string(b)))) })
}

// RestoreDatabase puts back only the database, and keeps the cache.
func (s *Server) RestoreDatabase(b ServerBackup) {
	dir := s.TempDir()
	s.whileStopped(func() error {
		cache, kept := filepath.Join(dir, "cache"), filepath.Join(s.data, "cache")
		s.data = dir
		return errors.Join(os.CopyFS(dir, os.DirFS(string(b))), os.RemoveAll(cache),
			os.MkdirAll(kept, 0o700), os.Rename(kept, cache))
	})
}

// Restore puts the data folder back as it was at the start, with no cache and no events but the first.
func (s *Server) Restore() { s.RestoreFolder(s.first) }

// Stored returns every byte of the data folder.
func (s *Server) Stored() string {
	var all strings.Builder
	files := os.DirFS(s.data)
	s.whileStopped(func() error {
		return fs.WalkDir(files, ".", func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				all.Write(Must(fs.ReadFile(files, path)))
			}
			return err
		})
	})
	return all.String()
}

// Join has a clone sync with the server for the first time, in the role agent.
func (s *Server) Join(p *Project) {
	p.Helper()
	l := p.Open(txn.Options{}, "BATON_TOKEN="+s.Tokens[hub.Agent])
	_, err := syncer.Sync(s.Context(), l, syncer.Options{Remote: s.URL + "/", Agree: Yes})
	p.Must(err)
}

// Call sends a request to a path below the project's URL, and returns the status and the body
// of the answer, with a space between them.
func (s *Server) Call(role hub.Role, method, path, body string) string {
	s.Helper()
	req := Must(http.NewRequestWithContext(s.Context(), method, s.URL+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+s.Tokens[role])
	resp := Must(http.DefaultClient.Do(req))
	defer func() { _ = resp.Body.Close() }()
	return resp.Status + " " + string(Must(io.ReadAll(resp.Body)))
}
