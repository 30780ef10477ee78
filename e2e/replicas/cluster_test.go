//go:build postgres

package replicas

import (
	"bufio"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// A cluster is two replicas of the project shop.
type cluster struct {
	t        *testing.T
	db       string
	homes    [2]string // if set, each replica keeps its cache and its journal there
	urls     [2]atomic.Value
	client   http.Client
	arrived  atomic.Int64
	retries  atomic.Int64
	replayed atomic.Int64
}

// command returns baton serve with a new, empty cache.
func (c *cluster) command(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Getenv("BATON_BIN"), append([]string{"serve"}, args...)...)
	cmd.Dir = c.t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "BATON_DB=" + c.db}
	return cmd
}

func (c *cluster) run(args ...string) string {
	out, err := c.command(args...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("baton serve %q, from BATON_BIN: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// start starts a replica. The function that it returns waits until that is serving.
func (c *cluster) start(i int) (cmd *exec.Cmd, ready func()) {
	cmd = c.command("--listen", "127.0.0.1:0", "--rate", "0")
	if c.homes[i] != "" {
		cmd.Env = append(cmd.Env, "HOME="+c.homes[i])
	}
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		c.t.Fatalf("cannot start BATON_BIN: %v", err)
	}
	c.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd, func() {
		first, _ := bufio.NewReader(log).ReadString('\n')
		_, url, serving := strings.Cut(strings.TrimSpace(first), "url=")
		if !serving {
			c.t.Fatalf("replica %d did not start: %s", i, first)
		}
		c.urls[i].Store(url)
		go func() { _, _ = io.Copy(io.Discard, log) }()
	}
}

type reply struct {
	status int
	Code   string `json:"code"`
	ID     string `json:"id"`
	State  string `json:"state"`
	Text   string `json:"text"`
	Secret string `json:"secret"`
	Next   string `json:"next"`
	Items  []struct {
		ID string `json:"id"`
	} `json:"items"`
}

// ask makes a request as a careful client does: until it has an answer, it tries each
// replica in turn with one Idempotency-Key. One answer in 16 is lost on the way. The
// status is 0 if ctx ends first.
func (c *cluster) ask(ctx context.Context, replica int, token, method, path, body string) reply {
	for key := rand.Text(); ctx.Err() == nil; replica++ {
		req, _ := http.NewRequestWithContext(ctx, method, c.urls[replica%2].Load().(string)+"/v1/projects/shop"+path, strings.NewReader(body))
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Idempotency-Key": {key}}
		if res, err := c.client.Do(req); err == nil {
			r := reply{status: res.StatusCode}
			err = json.UnmarshalRead(res.Body, &r)
			if _ = res.Body.Close(); err == nil && r.Code != "unavailable" && r.Code != "in-progress" && c.arrived.Add(1)%16 != 0 {
				if res.Header.Get("Idempotent-Replayed") != "" {
					c.replayed.Add(1)
				}
				return r
			}
		}
		c.retries.Add(1)
		time.Sleep(50 * time.Millisecond)
	}
	return reply{}
}

// list returns the ids of a whole list.
func (c *cluster) list(replica int, token, path string) (ids []string) {
	for after := ""; ; {
		r := c.ask(c.t.Context(), replica, token, "GET", path+"&after="+after, "")
		for _, item := range r.Items {
			ids = append(ids, item.ID)
		}
		if after = r.Next; after == "" {
			return ids
		}
	}
}
