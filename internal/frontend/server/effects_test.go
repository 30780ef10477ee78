package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/hosting/hub"
)

func TestAProbeFreesOnlyTheAttemptThatFailed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Config{})
	claim := func(status int) response { return f.want(status, hub.Agent, "POST /effects", `{"key":"mail"}`) }
	settle := func(status int, role hub.Role, attempt, members string) response {
		t.Helper()
		return f.want(status, role, "POST /effects/mail/settle", fmt.Sprintf(`{"attempt":%q,%s}`, attempt, members))
	}
	const notFound, failed = `"outcome":"not-done","probed":true`, `"outcome":"failed"`

	withTicket := func(claimed response) string { return fmt.Sprintf(`%s,"ticket":%q`, failed, claimed.text("ticket")) }

	claimed := claim(201)
	first, firstFailed := claimed.text("id"), withTicket(claimed)
	if r := claim(409); r.text("code") != "refused" || r.json()["effect"].(map[string]any)["id"] != first {
		t.Errorf("the refusal does not name the attempt: %s", r.body)
	}
	settle(409, hub.Agent, first, notFound)
	settle(409, hub.Reviewer, first, notFound) // a worker with that token is still no person
	settle(400, hub.Agent, "", notFound)
	settle(400, hub.Agent, first, failed+`,"result":"half"`)
	settle(200, hub.Agent, first, firstFailed)
	settle(200, hub.Agent, first, notFound)

	claimed = claim(201)
	second := claimed.text("id")
	settle(409, hub.Agent, first, firstFailed)
	settle(409, hub.Agent, second, firstFailed)
	settle(200, hub.Agent, second, withTicket(claimed))
	settle(409, hub.Agent, first, notFound)
	claim(409)

	settle(200, hub.Agent, second, `"outcome":"done","probed":true,"result":"message 7"`)
	if r := settle(200, hub.Agent, second, notFound); r.text("state") != "done" || r.text("result") != "message 7" {
		t.Errorf("a late probe changed it: %s", r.body)
	}
}

func TestWorkersWithOneTokenCannotFailEachOthersAttempt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Config{})
	claimed := f.want(201, hub.Agent, "POST /effects", `{"key":"mail"}`)
	id, ticket := claimed.text("id"), claimed.text("ticket")
	for _, seen := range []response{
		f.want(409, hub.Agent, "POST /effects", `{"key":"mail"}`),
		f.want(200, hub.Agent, "GET /effects", ""),
		f.want(200, hub.Agent, "GET /effects/mail", ""),
		f.want(200, hub.Agent, "GET /entries/"+id, ""),
	} {
		if strings.Contains(seen.body, ticket) {
			t.Errorf("another worker can see the ticket %q in %s", ticket, seen.body)
		}
	}
	for _, members := range []string{``, `,"attempt":"` + id + `"`, `,"ticket":"` + id + `"`} {
		f.has(f.want(409, hub.Agent, "POST /effects/mail/settle", `{"outcome":"failed"`+members+`}`).body, "ticket")
	}
	f.want(409, hub.Agent, "POST /effects", `{"key":"mail","retry":true}`)
	f.want(200, hub.Agent, "POST /effects/mail/settle", `{"outcome":"failed","ticket":"`+ticket+`"}`)
	f.want(201, hub.Agent, "POST /effects", `{"key":"mail","retry":true}`)
	f.want(200, hub.Reviewer, "POST /effects/mail/settle", `{"outcome":"failed"}`)
}
