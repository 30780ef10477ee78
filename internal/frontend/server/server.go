// Package server serves many projects over HTTP: a thin front end over package ops,
// with a JSON API, MCP and web pages. All lasting state is in the hub, so any
// number of processes can serve one hub.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/frontend/mcp"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
)

const (
	maxBody = 32 << 20
	// requestTimeout is how long a request may take, once it has been read.
	requestTimeout = 30 * time.Second
)

// A Config says how to serve a hub.
type Config struct {
	Cache string // the folder of the projects' caches
	// Journal keeps what a restore of the hub must not undo.
	Journal *hub.Journal
	// URL is where clients reach the server: a scheme and a host. OIDC needs it.
	URL string
	// Rate is how many requests a second each caller may make, or 0 for any number.
	Rate int
	OIDC OIDC
	Log  *slog.Logger
}

// A Server is an [http.Handler].
type Server struct {
	config   Config
	hub      *hub.Hub
	replica  *replica.Replica
	issuer   *issuer // nil without OIDC
	mux      *http.ServeMux
	mcp      http.Handler
	limits   limits
	metrics  *metrics
	openAPI  func() (schema, error)
	underway sync.Map // the requests with an Idempotency-Key that this process is carrying out
}

// New returns a server of h.
func New(ctx context.Context, h *hub.Hub, c Config) (*Server, error) {
	c.URL = strings.TrimSuffix(c.URL, "/")
	if c.URL != "" && !isOrigin(c.URL) {
		return nil, errors.New("the server's URL must be just a scheme and a host, like https://baton.example.com")
	}
	if c.OIDC.ClientID != "" && c.OIDC.Issuer == "" {
		return nil, errors.New("an OIDC client needs its issuer; give it with --oidc-issuer")
	}
	cache, err := replica.New(ctx, h, c.Journal, c.Cache, c.Log)
	if err != nil {
		return nil, err
	}
	s := &Server{
		config:  c,
		hub:     h,
		replica: cache,
		mux:     http.NewServeMux(),
		mcp:     mcp.Hosted(),
		limits:  limits{perSecond: c.Rate},
		metrics: newMetrics(),
		openAPI: sync.OnceValues(document),
	}
	if c.OIDC.Issuer != "" {
		s.issuer, err = discover(ctx, c)
		if err != nil {
			return nil, err
		}
	}
	for _, rt := range routes() {
		s.mux.HandleFunc(rt.method+" "+rt.path, func(w http.ResponseWriter, r *http.Request) {
			s.serve(rt, w.(*recorder), r)
		})
	}
	s.mux.HandleFunc(apiRoot, s.refuseUnknown)
	s.addPages()
	return s, nil
}

// isOrigin reports whether address is an HTTP or HTTPS URL with a host and nothing more.
func isOrigin(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return (u.Scheme == "http" || u.Scheme == "https") && address == u.Scheme+"://"+u.Host
}

// A recorder notes what is logged and counted of a request.
type recorder struct {
	http.ResponseWriter
	status                 int
	route, project, caller string
}

func (w *recorder) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *recorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *recorder) noteCaller(who caller) {
	w.project = who.project.Name
	w.caller = who.id
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	rec := &recorder{ResponseWriter: w, status: http.StatusOK, route: "none"}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	s.mux.ServeHTTP(rec, r)
	s.observe(r.Context(), rec, time.Since(began))
}

// serve checks a request and answers it. The body is read only for a known caller.
func (s *Server) serve(rt route, w *recorder, r *http.Request) {
	w.route = rt.name
	c := &call{Server: s, route: rt, w: w, r: r}
	if rt.role != "" {
		err := c.admit()
		w.noteCaller(c.caller)
		if err != nil {
			c.send(c.failure(err))
			return
		}
		if err := c.readBody(); err != nil {
			c.send(c.failure(err))
			return
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	switch {
	case rt.stream != nil:
		rt.stream(ctx, c)
	case rt.writes && (!rt.mayOnlyRead || len(r.Header.Values(keyHeader)) > 0):
		c.send(c.write(ctx))
	case rt.method != http.MethodGet && r.Header.Get(keyHeader) != "":
		c.send(c.failure(invalid("this route takes no " + keyHeader + "; send the request without one")))
	default:
		reply, _ := c.answer(ctx)
		c.send(reply)
	}
}
