package server

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
)

// metrics counts requests. It writes Prometheus's text format itself, since the libraries
// for that do work whenever a process starts, which would slow every hook.
type metrics struct {
	mu      sync.Mutex
	started time.Time
	routes  map[string]*routeMetrics
}

type routeMetrics struct {
	byStatus map[int]uint64
	within   [len(bounds)]uint64 // how many took no longer than each bound
	seconds  float64
}

var bounds = [...]float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, math.Inf(1)}

func newMetrics() *metrics { return &metrics{started: time.Now(), routes: map[string]*routeMetrics{}} }

func (m *metrics) count(route string, status int, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.routes[route] == nil {
		m.routes[route] = &routeMetrics{byStatus: map[int]uint64{}}
	}
	r := m.routes[route]
	r.byStatus[status]++
	r.seconds += took.Seconds()
	for i, bound := range bounds {
		if took.Seconds() <= bound {
			r.within[i]++
		}
	}
}

func (m *metrics) text() (out []byte) {
	line := func(format string, args ...any) { out = fmt.Appendf(out, format+"\n", args...) }
	m.mu.Lock()
	defer m.mu.Unlock()
	routes := slices.Sorted(maps.Keys(m.routes))

	line("# HELP baton_requests_total Requests that were answered.\n# TYPE baton_requests_total counter")
	for _, route := range routes {
		for _, status := range slices.Sorted(maps.Keys(m.routes[route].byStatus)) {
			line(`baton_requests_total{route=%q,status="%d"} %d`, route, status, m.routes[route].byStatus[status])
		}
	}
	line("# HELP baton_request_duration_seconds The time to answer.\n# TYPE baton_request_duration_seconds histogram")
	for _, route := range routes {
		r := m.routes[route]
		for i, bound := range bounds {
			line(`baton_request_duration_seconds_bucket{route=%q,le="%g"} %d`, route, bound, r.within[i])
		}
		line(`baton_request_duration_seconds_sum{route=%q} %g`, route, r.seconds)
		line(`baton_request_duration_seconds_count{route=%q} %d`, route, r.within[len(bounds)-1])
	}
	gauge := func(name, help string, value uint64) {
		line("# HELP %[1]s %[2]s\n# TYPE %[1]s gauge\n%[1]s %[3]d", name, help, value)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	gauge("go_goroutines", "Goroutines that exist.", uint64(runtime.NumGoroutine()))
	gauge("go_memstats_sys_bytes", "Memory that the Go runtime has from the system.", memory.Sys)
	gauge("process_start_time_seconds", "When the server started, in Unix time.", uint64(m.started.Unix()))
	return out
}
