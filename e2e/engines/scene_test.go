package engines

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

const key = "refund-8841"

// An order is the input of a workflow.
type order struct {
	Key     string `json:"key"`
	Guarded bool   `json:"guarded"` // the transfer is made within once
}

// A scene is one way to lose a worker. Workers tell the bank when they reach these points:
//
//	begun     baton has the intent, and the transfer is not made
//	acted     the transfer is made, and baton has no outcome
//	returned  baton has the outcome, and the engine has not heard
//	in-doubt  once refused so
type scene struct {
	name      string
	guarded   bool
	killAt    string
	transfers int
	doubted   bool // the retry must find the effect in doubt, and probe
}

var scenes = []scene{
	{name: "without once it is repeated", killAt: "returned", transfers: 2},
	{name: "a recorded result is replayed", guarded: true, killAt: "returned", transfers: 1},
	{name: "a probe finds the transfer", guarded: true, killAt: "acted", transfers: 1, doubted: true},
	{name: "a probe finds none", guarded: true, killAt: "begun", transfers: 1, doubted: true},
}

// A bank counts transfers, and ignores their keys. It fails the first probe, so that
// the engine meets a refusal too.
type bank struct {
	scene
	url     string
	reached chan struct{} // closed when a worker waits at killAt

	mu                sync.Mutex
	transfers, probes int
	points            []string
}

func newBank(t *testing.T, s scene) *bank {
	b := &bank{scene: s, reached: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /transfers/"+key, func(w http.ResponseWriter, _ *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.transfers++
		fmt.Fprint(w, "transfer ", b.transfers)
	})
	mux.HandleFunc("GET /transfers/"+key, func(w http.ResponseWriter, _ *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.probes++; b.probes == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if b.transfers > 0 {
			fmt.Fprint(w, "transfer ", b.transfers)
		}
	})
	mux.HandleFunc("POST /at/{point}", func(_ http.ResponseWriter, r *http.Request) {
		point := r.PathValue("point")
		b.mu.Lock()
		fatal := point == s.killAt && !slices.Contains(b.points, point)
		b.points = append(b.points, point)
		b.mu.Unlock()
		if fatal {
			_, _ = io.Copy(io.Discard, r.Body)
			close(b.reached)
			<-r.Context().Done()
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

// kill sends a worker SIGKILL once it is at the scene's point.
func (b *bank) kill(t *testing.T, worker *exec.Cmd) {
	t.Helper()
	eventually(t, "a worker reaches "+b.killAt, func() bool {
		select {
		case <-b.reached:
			return true
		default:
			return false
		}
	})
	check(t, worker.Process.Kill())
	_ = worker.Wait() // it was killed
}

func (b *bank) counts() (transfers, probes, doubts int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, point := range b.points {
		if point == "in-doubt" {
			doubts++
		}
	}
	return b.transfers, b.probes, doubts
}

// judge checks a workflow that has ended with a result.
func (b *bank) judge(t *testing.T, result string) {
	t.Helper()
	transfers, probes, doubts := b.counts()
	if want := b.scene.transfers; transfers != want || result != fmt.Sprint("transfer ", want) {
		t.Errorf("%d transfers and the result %q, want %d", transfers, result, want)
	}
	if (probes > 0) != b.doubted || (doubts > 0) != b.doubted {
		t.Errorf("%d probes and %d refusals as in doubt", probes, doubts)
	}
}

// judgeLedger checks that a clone has the result too.
func (b *bank) judgeLedger(t *testing.T, p place) {
	t.Helper()
	l, err := ops.Open(t.Context(), txn.Options{Dir: p.dir, Env: p.env})
	check(t, err)
	list, err := effects.List(t.Context(), l)
	check(t, err)
	if b.guarded != slices.ContainsFunc(list, func(e view.Effect) bool { return e.State == "done" && e.Result == "transfer 1" }) {
		t.Errorf("the ledger has %+v", list)
	}
}
