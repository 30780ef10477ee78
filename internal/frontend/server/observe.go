package server

import (
	"context"
	"log/slog"
	"net/http"
	"time"
)

// observe logs and counts a request. Its path and query may hold a user's words, so
// only the route is named.
func (s *Server) observe(ctx context.Context, w *recorder, took time.Duration) {
	s.metrics.count(w.route, w.status, took)
	level := slog.LevelInfo
	routine := w.caller == "" || w.route == "pulse" // a health probe, or the polling of an open page
	if routine && w.status == http.StatusOK {
		level = slog.LevelDebug
	}
	s.config.Log.Log(ctx, level, "request",
		"route", w.route, "status", w.status, "project", w.project, "caller", w.caller, "seconds", took.Seconds())
}

// Metrics serves Prometheus's text format, to anyone: it is for an address of its own.
func (s *Server) Metrics() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(s.metrics.text()) // it fails only if the scraper has gone
	})
	return mux
}

type health struct {
	Status string `json:"status"`
}

func alive(context.Context, *call, none) (health, error) { return health{"ok"}, nil }

func ready(ctx context.Context, c *call, _ none) (health, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return health{"ok"}, c.hub.Ping(ctx)
}
