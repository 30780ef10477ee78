//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/ops/view"
)

// A target is a server on loopback that counts how often each effect reached it.
type target struct {
	url   string
	mu    sync.Mutex
	fired map[string]int
}

func newTarget(t *testing.T) *target {
	s := &target{fired: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.URL.Path, "/")
		if r.Method == http.MethodPost {
			s.mu.Lock()
			s.fired[key]++
			s.mu.Unlock()
		}
		if s.count(key) == 0 {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *target) count(key string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fired[key]
}

func (c checkout) effects() map[string]string {
	var list []view.Effect
	if err := json.Unmarshal([]byte(c.run("baton", "effect", "list", "--json")), &list); err != nil {
		c.Fatal(err)
	}
	states := map[string]string{}
	for _, e := range list {
		states[e.Key] = e.State
	}
	return states
}

func (c checkout) status(args ...string) int {
	cmd := c.command("baton", args...)
	_ = cmd.Run() // the status tells
	return cmd.ProcessState.ExitCode()
}

// Each round kills baton at a random moment, in turn alone and with its child, and
// then retries as a successor would.
func TestAKilledEffectNeverFiresTwice(t *testing.T) {
	rounds := 200
	if !longtest.Wanted() {
		rounds = 20
	}
	c, server := newCheckout(t), newTarget(t)
	once := func(key string, flags ...string) []string {
		return slices.Concat([]string{"once", key}, flags, []string{"--", "request", "POST", server.url})
	}
	c.run("baton", once("first")...)
	start := time.Now()
	c.run("baton", once("timed")...)
	span, seen := time.Since(start)*5/4, map[string]int{}

	for round := range rounds {
		key := fmt.Sprint("mail-", round)
		cmd := c.command("baton", once(key)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(rand.N(span))
		_ = syscall.Kill(cmd.Process.Pid*[]int{1, -1}[round%2], syscall.SIGKILL) // it may have ended
		_ = cmd.Wait()

		c.status(once(key, "--retry")...) // at once, while an orphan may be at work
		state := c.effects()[key]
		for ; state == "running"; state = c.effects()[key] {
			time.Sleep(5 * time.Millisecond)
		}
		seen[fmt.Sprintf("%s, fired %d", state, server.count(key))]++
		if state == "in-doubt" && c.status(once(key, "--retry")...) != 125 {
			t.Errorf("%s is in doubt, and a retry was not refused", key)
		}
		if state == "done" && server.count(key) != 1 {
			t.Errorf("%s is done, and fired %d times", key, server.count(key))
		}
		c.run("baton", once(key, "--probe", "request GET "+server.url)...)
		if server.count(key) != 1 {
			t.Errorf("%s was %q after the kill, and fired %d times in all", key, state, server.count(key))
		}
	}
	for key, state := range c.effects() {
		if state != "done" {
			t.Errorf("%s ends as %s", key, state)
		}
	}
	c.run("baton", "fsck")
	t.Logf("after %d kills and a retry: %v", rounds, seen)
}

func TestOfRacingCallersExactlyOneRuns(t *testing.T) {
	c, server := newCheckout(t), newTarget(t)
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if status := c.status("once", "mail", "--", "request", "POST", server.url); status != 0 && status != 125 {
				t.Errorf("exit status %d", status)
			}
		})
	}
	if all.Wait(); server.count("mail") != 1 || c.effects()["mail"] != "done" {
		t.Errorf("it fired %d times, and is %s", server.count("mail"), c.effects()["mail"])
	}
}

func TestTheChildKeepsAnEffectRunning(t *testing.T) {
	c := newCheckout(t)
	cmd := c.command("baton", "once", "mail", "--", "sh", "-c", "echo started; read line")
	in, hold, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin = in
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = out.Read(make([]byte, 1))
	_, _ = cmd.Process.Kill(), cmd.Wait()
	if state := c.effects()["mail"]; state != "running" || c.status("once", "mail", "--probe", "exit 1", "--", "sh", "-c", ":") != 125 {
		t.Errorf("with its child alive it is %s, or a probe freed it", state)
	}
	for _ = hold.Close(); c.effects()["mail"] != "in-doubt"; {
		time.Sleep(5 * time.Millisecond)
	}
}
