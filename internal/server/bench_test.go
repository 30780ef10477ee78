//go:build postgres

package server

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/hub"
	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/pgtest"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/store"
)

// BenchmarkServe measures one replica on PostgreSQL, over HTTP. Up to 100 projects, spread
// over all, are in use. Its counts are fixed, so run it with -benchtime 1x.
func BenchmarkServe(b *testing.B) {
	postgres := pgtest.Start(b)
	for _, size := range []struct{ projects, events int }{{1, 100}, {1, 1000}, {1000, 1000}} {
		b.Run(fmt.Sprintf("projects=%d/events=%d", size.projects, size.projects*size.events), func(b *testing.B) {
			f := serveHub(b, postgres.Database(), b.TempDir(), Config{})
			together(4, size.projects, func(i int) { f.seed(fmt.Sprint("p", i), size.events) })
			var used []hub.Token
			for i := 0; i < size.projects; i += 10 {
				used = append(used, f.token(fmt.Sprint("p", i), hub.Agent, time.Now()))
			}
			request := func(i int, method, path, body string) time.Duration {
				t, began := used[i%len(used)], time.Now()
				if r := f.send(t.Secret, method+" /v1/projects/"+t.Project.Name+path, body); r.status != 200 {
					b.Errorf("status %d: %s", r.status, r.body)
				}
				return time.Since(began)
			}
			briefs := func(n int) (times []time.Duration) {
				for i := range n {
					times = append(times, request(i, "GET", "/brief?task=orders", ""))
				}
				return slices.Sorted(slices.Values(times))
			}
			cold, warm := briefs(len(used)), briefs(500)
			const writes = 1000
			began := time.Now()
			together(16, writes, func(i int) { request(i, "POST", "/entries", fmt.Sprintf(`{"kind":"note","text":"Lesson %d"}`, i)) })
			b.ReportMetric(writes/time.Since(began).Seconds(), "writes/s")
			b.ReportMetric(cold[len(cold)/2].Seconds()*1000, "first-brief-ms")
			b.ReportMetric(warm[len(warm)/2].Seconds()*1000, "brief-p50-ms")
			b.ReportMetric(warm[len(warm)*99/100].Seconds()*1000, "brief-p99-ms")
		})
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
