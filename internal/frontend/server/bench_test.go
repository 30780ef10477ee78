//go:build postgres

package server

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/dev/pgtest"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/local/store"
)

// A site is one replica on a database of its own. Every tenth project is in use.
type site struct {
	*fixture
	name       string
	used       []hub.Token
	cold, warm []float64
}

// ask makes a request in the ith project in use, and returns the milliseconds that it took.
func (s *site) ask(i int, method, path, body string) float64 {
	t, began := s.used[i%len(s.used)], time.Now()
	if r := s.send(t.Secret, method+" /v1/projects/"+t.Project.Name+path, body); r.status != 200 {
		s.t.Errorf("status %d: %s", r.status, r.body)
	}
	return time.Since(began).Seconds() * 1000
}

// BenchmarkServe measures sites of three sizes on PostgreSQL, over HTTP. They are asked for
// briefs in turn, so that other load weighs on all alike. Run it with -benchtime 1x.
func BenchmarkServe(b *testing.B) {
	const briefs, writes, brief = 500, 1000, "/brief?task=orders"
	postgres := pgtest.Start(b)
	var sites []*site
	for _, size := range []struct{ projects, events int }{{1, 100}, {1, 1000}, {1000, 1000}} {
		s := &site{fixture: serveHub(b, postgres.Database(), b.TempDir(), Config{}), name: fmt.Sprintf("%dx%d", size.projects, size.events)}
		together(4, size.projects, func(i int) { s.seed(fmt.Sprint("p", i), size.events) })
		for i := 0; i < size.projects; i += 10 {
			s.used = append(s.used, s.token(fmt.Sprint("p", i), hub.Agent, time.Now()))
			s.cold = append(s.cold, s.ask(i/10, "GET", brief, ""))
		}
		sites = append(sites, s)
	}
	for i := range briefs {
		for _, s := range sites {
			s.warm = append(s.warm, s.ask(i, "GET", brief, ""))
		}
	}
	percentile := func(times []float64, p int) float64 { return slices.Sorted(slices.Values(times))[len(times)*p/100] }
	for _, s := range sites {
		began := time.Now()
		together(16, writes, func(i int) { s.ask(i, "POST", "/entries", fmt.Sprintf(`{"kind":"note","text":"Lesson %d"}`, i)) })
		b.ReportMetric(writes/time.Since(began).Seconds(), s.name+"-writes/s")
		b.ReportMetric(percentile(s.cold, 50), s.name+"-first-brief-ms")
		b.ReportMetric(percentile(s.warm, 50), s.name+"-brief-p50-ms")
		b.ReportMetric(percentile(s.warm, 99), s.name+"-brief-p99-ms")
	}
}

// together has some workers call fn with each number below n.
func together(workers, n int, fn func(int)) {
	var wg sync.WaitGroup
	var next atomic.Int64
	for range workers {
		wg.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				fn(i - 1)
			}
		})
	}
	wg.Wait()
}

// seed makes a project of so many events, with one task.
func (f *fixture) seed(name string, events int) {
	task := ledger.Entry{Kind: ledger.Task, Scope: ledger.Project, Text: "orders", Nonce: store.Nonce()}
	kinds := []ledger.Kind{ledger.Note, ledger.DeadEnd, ledger.Finding, ledger.Decision, ledger.Todo}
	head, taskID := ledger.Head{Log: store.Nonce()}, task.ID()
	var batch hub.Batch
	for i, entry := 1, task; i < events; i++ {
		e := entry.Add(false)
		e.Time, e.Actor.Client, e.Task = time.Now(), "agent", taskID
		batch.Events, batch.Bodies = append(batch.Events, head.Append(e, int64(i+1))), append(batch.Bodies, entry.Body())
		entry = ledger.Entry{Kind: kinds[i%len(kinds)], Scope: ledger.Project, Text: fmt.Sprintf("Query %d of %s reads the orders table twice", i, name)}
		if entry.Kind == ledger.Todo {
			entry.Scope = ledger.TaskScope(taskID)
		}
	}
	tx := must(f.hub.Lock(f.t.Context(), must(replica.CreateProject(f.t.Context(), f.hub, name)), ""))
	defer tx.Release()
	if err := tx.Append(batch); err != nil || tx.Commit() != nil {
		f.t.Errorf("cannot seed %s: %v", name, err)
	}
}
