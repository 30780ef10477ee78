package server

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// observe logs and counts a request. Its path and query may hold a user's words, so
// only the route is named.
func (s *Server) observe(ctx context.Context, w *recorder, took time.Duration) {
	s.metrics.GetOrCreateCounter(fmt.Sprintf(`baton_requests_total{route=%q,status="%d"}`, w.route, w.status)).Inc()
	s.metrics.GetOrCreatePrometheusHistogram(fmt.Sprintf(`baton_request_duration_seconds{route=%q}`, w.route)).Update(took.Seconds())
	level := slog.LevelInfo
	if (w.caller == "" || w.route == "pulse") && w.status == http.StatusOK { // a probe, or an open page's
		level = slog.LevelDebug
	}
	s.config.Log.Log(ctx, level, "request", "route", w.route, "status", w.status, "project", w.project, "caller", w.caller, "seconds", took.Seconds())
}

// Metrics serves Prometheus's text format, to anyone: it is for an address of its own.
func (s *Server) Metrics() http.Handler {
	metrics.ExposeMetadata(true)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		s.metrics.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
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
