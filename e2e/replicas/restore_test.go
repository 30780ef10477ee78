//go:build postgres

package replicas

import (
	"io"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/dev/pgtest"
)

// A shop is a cluster whose replicas are on machines of their own, with a note and a token to lose.
type shop struct {
	*cluster
	replicas [2]*exec.Cmd
	admin    string
	note     string
	leaver   reply
}

func newShop(t *testing.T, db string) *shop {
	s := &shop{cluster: &cluster{t: t, db: db, homes: [2]string{t.TempDir(), t.TempDir()}}}
	s.run("project", "create", "shop")
	s.admin = s.run("token", "create", "shop", "ops", "--role", "admin")
	s.up(0)
	s.up(1)
	s.note = s.want(0, s.admin, "POST /entries", `{"kind":"note","text":"The gate opens to walrus"}`, 200).ID
	s.leaver = s.want(0, s.admin, "POST /tokens", `{"name":"leaver","role":"reader"}`, 201)
	s.want(1, s.leaver.Secret, "GET /entries/"+s.note, "", 200)
	return s
}

func (s *shop) up(i int) {
	cmd, ready := s.start(i)
	ready()
	s.replicas[i] = cmd
}

func (s *shop) signal(i int, signal syscall.Signal) {
	if err := s.replicas[i].Process.Signal(signal); err != nil {
		s.t.Fatal(err)
	}
}

// want asks one replica until its database answers, and checks the status.
func (s *shop) want(replica int, token, line, body string, status int) (r reply) {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	for range 100 {
		url := s.urls[replica].Load().(string) + "/v1/projects/shop" + path
		req, _ := http.NewRequestWithContext(s.t.Context(), method, url, strings.NewReader(body))
		req.Header.Set("Authorization", "Bearer "+token)
		res, err := s.client.Do(req)
		if err != nil {
			s.t.Fatal(err)
		}
		answer, _ := io.ReadAll(res.Body)
		_ = res.Body.Close()
		if res.StatusCode == http.StatusServiceUnavailable {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		if err := json.Unmarshal(answer, &r); err != nil || res.StatusCode != status {
			s.t.Fatalf("%s on replica %d: status %d, not %d: %s", line, replica, res.StatusCode, status, answer)
		}
		return r
	}
	s.t.Fatalf("%s: replica %d stays unavailable", line, replica)
	return r
}

// decide has replica 0 make the writes that must last.
func (s *shop) decide() {
	s.want(0, s.admin, "POST /entries/"+s.note+"/redact", `{}`, 200)
	s.want(0, s.admin, "POST /effects", `{"key":"mail"}`, 201)
	s.want(0, s.admin, "POST /effects/mail/settle", `{"outcome":"done"}`, 200)
	s.want(0, s.admin, "POST /tokens/"+s.leaver.ID+"/revoke", `{}`, 200)
}

// expectDecided checks that replica 1 stands by them.
func (s *shop) expectDecided() {
	s.want(1, s.leaver.Secret, "GET /entries", "", 401)
	s.want(1, s.admin, "POST /effects", `{"key":"mail"}`, 409)
	if state := s.want(1, s.admin, "GET /effects/mail", "", 200).State; state != "done" {
		s.t.Errorf("the effect is %s", state)
	}
	if text := s.want(1, s.admin, "GET /entries/"+s.note, "", 200).Text; text != "[redacted]" {
		s.t.Errorf("the note says %q", text)
	}
}

// The replica that is asked first has seen none of the lost writes, and the other gets no request.
func TestPostgresFailsOverToALaggingStandby(t *testing.T) {
	postgres := pgtest.Start(t)
	s := newShop(t, postgres.Database())
	failOver := postgres.Standby()
	s.signal(1, syscall.SIGSTOP)
	s.decide()
	failOver()
	s.signal(1, syscall.SIGCONT)
	s.expectDecided()
}

// The replica that made the writes is gone for good, and the other was never asked about them.
func TestPostgresIsRestoredFromADump(t *testing.T) {
	postgres := pgtest.Start(t)
	s := newShop(t, postgres.Database())
	restore := postgres.Dump(s.db)
	s.decide()
	for i, cmd := range s.replicas {
		s.signal(i, syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	s.db = restore()
	s.up(1)
	s.expectDecided()

	// Another database, with a project of the same name, is none of that journal's business.
	s.db = postgres.Database()
	s.run("project", "create", "shop")
	admin := s.run("token", "create", "shop", "ops", "--role", "admin")
	s.up(0)
	s.want(0, admin, "POST /effects", `{"key":"mail"}`, 201)
	s.want(0, admin, "POST /entries", `{"kind":"note","text":"The gate opens to walrus"}`, 200)
	if text := s.want(0, admin, "GET /entries/"+s.note, "", 200).Text; !strings.Contains(text, "walrus") {
		t.Errorf("the other project's note says %q", text)
	}
}
