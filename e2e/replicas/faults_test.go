//go:build postgres

package replicas

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/baton/baton/internal/dev/pgtest"
)

// An act is a reviewer's request about an effect: begin, get, or an outcome.
type act struct{ key, verb string }

// effects is what one register for each key would answer. "" is a key never begun.
var effects = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byKey := map[string][]porcupine.Operation{}
		for _, op := range history {
			byKey[op.Input.(act).key] = append(byKey[op.Input.(act).key], op)
		}
		return slices.Collect(maps.Values(byKey))
	},
	Init: func() any { return "" },
	Step: func(state, input, output any) (bool, any) {
		switch verb, r := input.(act).verb, output.(reply); {
		case verb == "begin" && (state == "" || state == "not-done"):
			return r.status == http.StatusCreated, "in-doubt"
		case verb == "begin":
			return r.Code == "refused", state
		case state == "":
			return r.status == http.StatusNotFound, state
		case verb == "get":
			return r.State == state, state
		default:
			return r.State == verb, verb
		}
	},
}

// A load is what the clients have been told.
type load struct {
	*cluster
	token         string
	clock         atomic.Int64
	mu            sync.Mutex
	history       []porcupine.Operation
	notes, claims []string
	answers       atomic.Int64
}

func (l *load) step(ctx context.Context, client int) {
	a := act{fmt.Sprint("key-", rand.N(12)), []string{"note", "note", "note", "begin", "begin", "begin", "get", "not-done", "not-done", "done"}[rand.N(10)]}
	method, path, body := "POST", "/effects/"+a.key+"/settle", `{"force":true,"outcome":"`+a.verb+`"}`
	called := l.clock.Add(1)
	switch a.verb {
	case "note":
		path, body = "/entries", fmt.Sprintf(`{"kind":"note","text":"Note %d"}`, called)
	case "begin":
		path, body = "/effects", `{"key":"`+a.key+`"}`
	case "get":
		method, path, body = "GET", "/effects/"+a.key, ""
	}
	r := l.ask(ctx, rand.N(2), l.token, method, path, body)
	returned := l.clock.Add(1)
	l.answers.Add(1)
	l.mu.Lock()
	defer l.mu.Unlock()
	if a.verb == "note" {
		l.notes = append(l.notes, cmp.Or(r.ID, "a note that was not accepted"))
		return
	}
	l.history = append(l.history, porcupine.Operation{ClientId: client, Input: a, Call: called, Output: r, Return: returned})
	if r.status == http.StatusCreated {
		l.claims = append(l.claims, r.ID)
	}
}

// goOn waits for some more answers.
func (l *load) goOn(ctx context.Context) {
	for goal := l.answers.Load() + 200; l.answers.Load() < goal; time.Sleep(time.Millisecond) {
		if ctx.Err() != nil {
			l.t.Fatal("the cluster has stopped answering")
		}
	}
}

func TestReplicasOnPostgresUnderFaults(t *testing.T) {
	postgres := pgtest.Start(t)
	c := &cluster{t: t, db: postgres.Database(), client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
	victim, firstReady := c.start(0) // together, on a database with no schema
	survivor, secondReady := c.start(1)
	firstReady()
	secondReady()
	c.run("project", "create", "shop")
	l := &load{cluster: c, token: c.run("token", "create", "shop", "load", "--role", "reviewer")}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var enough atomic.Bool
	var clients sync.WaitGroup
	for client := range 64 {
		clients.Go(func() {
			for !enough.Load() && ctx.Err() == nil {
				l.step(ctx, client)
			}
		})
	}
	for range 2 {
		l.goOn(ctx)
		if err := victim.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		l.goOn(ctx)
		victim, firstReady = c.start(0)
		firstReady()
		l.goOn(ctx)
		postgres.Crash()
		postgres.Resume()
	}
	l.goOn(ctx)
	enough.Store(true)
	clients.Wait()
	t.Logf("%d answers, %d claims, %d retries, %d replays", l.answers.Load(), len(l.claims), c.retries.Load(), c.replayed.Load())
	if c.replayed.Load() == 0 || len(l.claims) == 0 {
		t.Fatal("nothing was replayed, or nothing was claimed")
	}
	if !porcupine.CheckOperations(effects, l.history) {
		t.Error("the effects are not linearizable")
	}

	// A replica with no cache shows what the database has: all that was acknowledged, and no more.
	_, firstReady = c.start(0)
	firstReady()
	for replica := range 2 {
		for kind, want := range map[string][]string{"note": l.notes, "effect": l.claims} {
			got := c.list(replica, l.token, "/entries?kind="+kind)
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Errorf("replica %d has %d of the kind %s, which are not the %d acknowledged", replica, len(got), kind, len(want))
			}
		}
	}
	if err := survivor.Process.Signal(syscall.SIGTERM); err != nil || survivor.Wait() != nil {
		t.Errorf("the replica did not stop cleanly: %v, %v", err, survivor.ProcessState)
	}
}
