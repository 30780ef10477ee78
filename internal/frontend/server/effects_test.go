package server

import (
	"fmt"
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

	first := claim(201).text("id")
	if r := claim(409); r.text("code") != "refused" || r.json()["effect"].(map[string]any)["id"] != first {
		t.Errorf("the refusal does not name the attempt: %s", r.body)
	}
	settle(409, hub.Agent, first, notFound)
	settle(409, hub.Reviewer, first, notFound) // a worker with that token is still no person
	settle(400, hub.Agent, "", notFound)
	settle(400, hub.Agent, first, failed+`,"result":"half"`)
	settle(200, hub.Agent, first, failed)
	settle(200, hub.Agent, first, notFound)

	second := claim(201).text("id")
	settle(409, hub.Agent, first, failed)
	settle(200, hub.Agent, second, failed)
	settle(409, hub.Agent, first, notFound)
	claim(409)

	settle(200, hub.Agent, second, `"outcome":"done","probed":true,"result":"message 7"`)
	if r := settle(200, hub.Agent, second, notFound); r.text("state") != "done" || r.text("result") != "message 7" {
		t.Errorf("a late probe changed it: %s", r.body)
	}
}
