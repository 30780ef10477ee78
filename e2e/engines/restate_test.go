package engines

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

type restate struct{ admin, ingress string }

func startRestate(t *testing.T) restate {
	// The package's own command is a wrapper, and killing it would leave the server behind.
	here, err := os.Getwd()
	check(t, err)
	server := place{here, newPlace(t).env}.run(t, "node", "--print",
		"require.resolve(`@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`)")
	node, admin, ingress := freeAddress(t), freeAddress(t), freeAddress(t)
	p := newPlace(t, "RESTATE_DISABLE_TELEMETRY=true", "RESTATE_ADMIN__DISABLE_WEB_UI=true", "RESTATE_DEFAULT_NUM_PARTITIONS=1",
		"RESTATE_ADMIN__BIND_ADDRESS="+admin, "RESTATE_INGRESS__BIND_ADDRESS="+ingress)
	start(t, p.command(t, server, "--no-logo", "--listen-mode=tcp", "--bind-ip=127.0.0.1", "--advertised-host=127.0.0.1",
		"--bind-address="+node, "--advertised-address=http://"+node))
	return restate{"http://" + admin, "http://" + ingress}
}

// play invokes a service, kills its worker and starts another. It returns a way to wait for the result.
func (r restate) play(t *testing.T, b *bank, p place, service string) (wait func() string) {
	script, err := filepath.Abs("restate-worker.js")
	check(t, err)
	listener := listen(t) // which outlives a worker, so that the next has its address
	socket, err := listener.File()
	check(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	worker := func() *exec.Cmd {
		cmd := p.command(t, "node", script)
		cmd.Env, cmd.ExtraFiles = append(cmd.Env, "BANK="+b.url, "SERVICE="+service), []*os.File{socket}
		return start(t, cmd)
	}
	first := worker()
	insist(t, "POST", r.admin+"/deployments", fmt.Sprintf(`{"uri":"http://%s"}`, listener.Addr()))

	input, err := json.Marshal(order{key, b.guarded})
	check(t, err)
	handler := r.ingress + "/" + service + "/refund"
	insist(t, "POST", handler+"/send", string(input), "Idempotency-Key", "one")
	b.kill(t, first)
	worker()
	return func() (result string) {
		answer, err := call(t.Context(), "POST", handler, string(input), "Idempotency-Key", "one") // joins the same invocation
		check(t, err)
		check(t, json.Unmarshal([]byte(answer), &result))
		return result
	}
}

func TestRestate(t *testing.T) {
	r, bin := startRestate(t), program(t, "BATON_BIN")
	hub, address := newPlace(t), freeAddress(t)
	start(t, hub.command(t, bin, "serve", "--listen", address))
	insist(t, "GET", "http://"+address+"/readyz", "")

	for i, s := range scenes {
		t.Run("clone/"+s.name, func(t *testing.T) {
			t.Parallel()
			b, p := newBank(t, s), newPlace(t, "BATON_BIN="+bin)
			b.judge(t, r.play(t, b, p, fmt.Sprint("clone", i))())
			b.judgeLedger(t, p)
		})
		if !s.guarded {
			continue
		}
		t.Run("server/"+s.name, func(t *testing.T) {
			t.Parallel()
			project := fmt.Sprint("shop", i)
			hub.run(t, bin, "serve", "project", "create", project)
			token := func(role string) string {
				return hub.run(t, bin, "serve", "token", "create", project, role, "--role", role)
			}
			b, url := newBank(t, s), "http://"+address+"/v1/projects/"+project
			wait := r.play(t, b, newPlace(t, "PROJECT_URL="+url, "BATON_TOKEN="+token("agent")), project)
			if s.killAt == "begun" {
				awaitPerson(t, b, url, token("reviewer"))
			}
			b.judge(t, wait())
		})
	}
}

// awaitPerson checks that a server does not free a key on a probe's word, and has a person do so.
func awaitPerson(t *testing.T, b *bank, project, token string) {
	eventually(t, "a probe that finds nothing is refused", func() bool {
		transfers, _, doubts := b.counts()
		if transfers > 0 {
			t.Fatal("the key was freed, though its attempt might have been alive")
		}
		return doubts > 1
	})
	_, err := call(t.Context(), "POST", project+"/effects/"+key+"/settle", `{"outcome":"not-done"}`, "Authorization", "Bearer "+token)
	check(t, err)
}
