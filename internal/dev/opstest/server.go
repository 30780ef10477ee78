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
	URL    string
	Tokens map[hub.Role]string
	empty  string // a copy of the database with no events but the first

	serving atomic.Pointer[server.Server]
	Down    atomic.Bool
	Deaf    atomic.Bool // pushes are carried out, and their answers lost
}

func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func NewServer(t *testing.T) *Server {
	h := &Server{T: t, Tokens: map[hub.Role]string{}, empty: t.TempDir()}
	db := Must(hub.Open(t.Context(), filepath.Join(h.empty, "hub.db")))
	shop := Must(replica.CreateProject(t.Context(), db, "shop"))
	for _, role := range hub.Roles() {
		h.Tokens[role] = Must(db.CreateToken(t.Context(), shop, string(role), role, time.Now(), 1)).Secret
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	h.Restore()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case h.Down.Load():
			panic(http.ErrAbortHandler)
		case h.Deaf.Load() && r.Method == http.MethodPost:
			h.serving.Load().ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		h.serving.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	h.URL = web.URL + "/v1/projects/shop"
	return h
}

func (h *Server) Restore() {
	dir := h.TempDir()
	if err := os.CopyFS(dir, os.DirFS(h.empty)); err != nil {
		h.Fatal(err)
	}
	db := Must(hub.Open(h.Context(), filepath.Join(dir, "hub.db")))
	h.Cleanup(func() { _ = db.Close() })
	h.serving.Store(Must(server.New(h.Context(), db, server.Config{Cache: filepath.Join(dir, "cache"), Log: slog.New(slog.DiscardHandler)})))
}

func (h *Server) Join(p *Project) {
	p.Helper()
	_, err := syncer.Sync(h.Context(), p.Open(txn.Options{}, "BATON_TOKEN="+h.Tokens[hub.Agent]), syncer.SyncOptions{Remote: h.URL + "/", Agree: Yes})
	p.Must(err)
}

func (h *Server) Call(role hub.Role, method, path, body string) string {
	h.Helper()
	req := Must(http.NewRequestWithContext(h.Context(), method, h.URL+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+h.Tokens[role])
	resp := Must(http.DefaultClient.Do(req))
	defer func() { _ = resp.Body.Close() }()
	return resp.Status + " " + string(Must(io.ReadAll(resp.Body)))
}
