package opstest

import (
	"io"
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

	empty   string // the folder of a database with no events but the first
	serving atomic.Pointer[server.Server]
}

// NewServer starts a server with one project, and a token for each role. It stops with the test.
func NewServer(t *testing.T) *Server {
	s := &Server{T: t, Tokens: map[hub.Role]string{}, empty: t.TempDir()}
	db := Must(hub.Open(t.Context(), filepath.Join(s.empty, "hub.db")))
	shop := Must(replica.CreateProject(t.Context(), db, "shop"))
	for _, role := range hub.Roles() {
		s.Tokens[role] = Must(db.CreateToken(t.Context(), shop, string(role), role, time.Now(), 1)).Secret
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	s.Restore()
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

// Restore puts the server's database back as it was at the start, as from an old backup.
func (s *Server) Restore() {
	dir := s.TempDir()
	if err := os.CopyFS(dir, os.DirFS(s.empty)); err != nil {
		s.Fatal(err)
	}
	db := Must(hub.Open(s.Context(), filepath.Join(dir, "hub.db")))
	s.Cleanup(func() { _ = db.Close() })
	cfg := server.Config{Cache: filepath.Join(dir, "cache"), Log: slog.New(slog.DiscardHandler)}
	s.serving.Store(Must(server.New(s.Context(), db, cfg)))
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
