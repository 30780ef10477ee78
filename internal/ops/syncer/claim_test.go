package syncer_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// A proxiedClone has joined a server through a proxy that records its requests.
type proxiedClone struct {
	*opstest.Project

	mu         sync.Mutex
	methods    []string
	beforePush func() // called once, before the next push reaches the server
}

func newProxiedClone(t *testing.T, h *opstest.Server) *proxiedClone {
	t.Helper()
	c := &proxiedClone{Project: opstest.NewProject(t)}
	project := opstest.Must(url.Parse(h.URL))
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: project.Scheme, Host: project.Host})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.record(r.Method)
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	l := c.Open(txn.Options{}, "BATON_TOKEN="+h.Tokens[hub.Agent])
	opstest.Must(syncer.Sync(t.Context(), l, syncer.Options{Remote: proxy.URL + project.Path, Agree: opstest.Yes}))
	c.requests()
	return c
}

func (c *proxiedClone) record(method string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.methods = append(c.methods, method)
	if method == http.MethodPost && c.beforePush != nil {
		c.beforePush()
		c.beforePush = nil
	}
}

// requests returns the methods of those since the last call. GET is a pull, and POST a push.
func (c *proxiedClone) requests() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	methods := c.methods
	c.methods = nil
	return strings.Join(methods, " ")
}

func runOnce(t *testing.T, p *opstest.Project, in effects.Intent, script string) (effects.Attempt, error) {
	t.Helper()
	command := evidence.Command{Argv: []string{"/bin/sh", "-c", script}}
	return effects.Once(t.Context(), p.Open(txn.Options{}), command, effects.OnceOptions{Intent: in})
}

func TestAClonePullsOnceBeforeItClaims(t *testing.T) {
	t.Parallel()
	c := newProxiedClone(t, opstest.NewServer(t))
	opstest.Must(runOnce(t, c.Project, effects.Intent{Key: "mail"}, ":"))
	if got := c.requests(); !strings.HasPrefix(got, "GET POST") {
		t.Errorf("Once made the requests %s", got)
	}
	opstest.Must(effects.Begin(t.Context(), c.Agent("codex", "s1"), effects.Intent{Key: "deploy"}))
	if got := c.requests(); got != "GET POST" {
		t.Errorf("Begin made the requests %s", got)
	}
}

func TestAStaleClaimIsJudgedAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rival   string // what another clone runs between this one's pull and its claim
		wantRan bool
	}{
		"the rival does it":     {"exit 0", false},
		"the rival fails at it": {"exit 1", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := opstest.NewServer(t)
			rival := opstest.NewProject(t)
			h.Join(rival)
			clone := newProxiedClone(t, h)
			mail := effects.Intent{Key: "mail", Retry: true}
			clone.beforePush = func() {
				if a, err := runOnce(t, rival, mail, c.rival); err != nil || !a.Ran {
					t.Errorf("the rival: %+v, %v", a, err)
				}
			}
			a, err := runOnce(t, clone.Project, mail, "exit 0")
			if a.Ran != c.wantRan || errors.Is(err, ops.ErrRefused) == c.wantRan {
				t.Errorf("%+v, %v", a, err)
			}
			if got := clone.requests(); !strings.HasPrefix(got, "GET POST GET") {
				t.Errorf("the requests were %s", got)
			}
			clone.Expect(h.Call(hub.Reader, "GET", "/effects/mail", ""), `"state":"done"`)
			clone.ExpectSound()
		})
	}
}

func TestBeginSeesTheTargetOfAnotherClonesEffect(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeamOn(t, opstest.NewServer(t), 2)
	a, b := tm.Clones[0].Agent("codex", "s1"), tm.Clones[1].Agent("codex", "s2")
	opstest.Must(effects.Begin(t.Context(), a, effects.Intent{Key: "mail", Target: "the list"}))
	_, err := effects.Begin(t.Context(), b, effects.Intent{Key: "mail-again", Target: "the list"})
	if !errors.Is(err, ops.ErrRefused) || !strings.Contains(err.Error(), "same target") {
		t.Errorf("got %v", err)
	}
}
