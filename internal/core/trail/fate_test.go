package trail_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/trail"
)

func finished(command string, exit int, output string) trail.Step {
	s := trail.Step{Kind: trail.Command, Text: command, Dir: "/shop"}
	s.Finish(exit, output)
	return s
}

func TestFatesOfActs(t *testing.T) {
	const (
		post     = "curl -s https://a.example/refunds -d id=1"
		pushed   = "To a.example:shop\n   1111111..2222222  main -> main\n"
		rejected = "To a.example:shop\n ! [rejected]  main -> main (fetch first)\nerror: failed to push some refs\n"
		denied   = `Error from server (Forbidden): deployments.apps is forbidden`
	)
	for _, tt := range []struct {
		command      string
		exit         int
		output, want string
	}{
		{post, 0, `{"error":"Unauthorized","status":401}`, "failed"},
		{post, 0, "{\n  \"message\": \"Bad credentials\"\n}", "failed"},
		{post, 0, `{"id":"unauthorized","message":"Who are you?"}`, "unknown"},
		{post, 0, `{"ok":false,"id":3}`, "failed"},
		{post, 0, `<html><title>503 Service Unavailable</title>`, "failed"},
		{post, 0, `{"id":"re_1","status":"succeeded","error":null}`, "done"},
		{post, 0, `{"id":"re_1","status":"failed"}`, "unknown"},
		{post, 0, ``, "unknown"},
		{post, 28, ``, "unknown"},
		{post, 6, ``, "failed"},
		{post + " -f", 0, ``, "done"},
		{post + " -f >/dev/null || true", 0, ``, "unknown"},
		{post + " -fS || true", 0, `curl: (22) The requested URL returned error: 401`, "failed"},
		{post + " -f && echo sent || echo lost", 0, `sent`, "done"},
		{post + " -f && echo sent || echo lost", 0, `lost`, "failed"},
		{post + " && echo sent", 0, `sent`, "unknown"},
		{post + " -i", 0, "HTTP/1.1 100 Continue\n\nHTTP/2 500\n\nOops", "failed"},
		{post + " -i", 0, "HTTP/1.1 200 Connection established\n\nHTTP/2 403", "failed"},
		{post + " -i", 0, "HTTP/2 504", "unknown"},
		{post + " -if", 0, "HTTP/2 301", "unknown"},
		{post + " -i", 0, "HTTP/2 204", "done"},
		{post + " -o /dev/null -w '%{http_code}'", 0, "401", "failed"},
		{post + ` -w '\nstatus=%{http_code}\n'`, 0, "{}\nstatus=201\n", "done"},
		{"code=$(" + post + " -o /dev/null -w '%{http_code}'); echo $code", 0, "201", "done"},
		{post + " -i; " + post + "2 -i", 0, "HTTP/2 201\nHTTP/2 422", "done failed"},
		{post + "; " + post + "2", 0, `{"id":1}`, "unknown unknown"},
		{"cat a.json; " + post + " >/dev/null", 0, `{"id":1}`, "unknown"},
		{"http POST a.example/refunds id=1", 0, `{"detail":"Not found."}`, "failed"},
		{"http --check-status a.example/refunds id=1", 0, ``, "done"},
		{"wget -q --post-data a=b https://a.example/a", 0, ``, "done"},
		{"wget --post-data a=b https://a.example/a; ls", 0, `HTTP request sent, awaiting response... 401 Unauthorized`, "failed"},
		{"gh api repos/a/b/issues -f title=a 2>&1 | tail -1", 0, `gh: Not Found (HTTP 404)`, "failed"},
		{"gh api repos/a/b/issues -f title=a", 0, `{"id":1,"body":"x","labels":[{"status":"failed"}]}`, "done"},

		{"git push", 0, "", "done"},
		{"git push", 1, rejected, "failed"},
		{"git push", 143, "", "unknown"},
		{"git push 2>&1 | tail -3", 0, pushed, "done"},
		{"git push 2>&1 | tail -3", 0, rejected, "failed"},
		{"git push >/dev/null 2>&1; echo done", 0, "done", "unknown"},
		{"git push &", 0, "", "unknown"},
		{"set -eo pipefail; git push -q | cat; ls", 0, "", "done"},
		{"git fetch; git push -q; ls", 0, "From a.example:shop\n   1111111..2222222  main -> origin/main", "unknown"},
		{"git push o a; git push o main; ls", 0, pushed, "unknown done"},
		{"go test ./... && git push", 1, "--- FAIL: TestA", "not-run"},
		{"go test ./... | tail && git push -q", 0, "--- FAIL: TestA", "done"},
		{"(make x && git push) || true", 0, "", "unknown"},
		{"make x && git push", 2, "", "not-done"},
		{"git commit -m a && git push; ls", 0, "nothing to commit, working tree clean", "not-run"},
		{"git push && gh pr create -f", 1, pushed + "GraphQL: No commits", "done failed"},
		{"git push -q && go test ./...", 1, "--- FAIL: TestA", "done"},
		{"./deploy.sh && go test ./...", 1, "--- FAIL: TestA", "unknown"},
		{"npm publish && npm test", 1, "--- FAIL: TestA", "unknown"},
		{"make lint && git push; echo end", 0, "make: *** [lint] Error 1\nend", "not-run"},
		{post + " && npm test", 1, "{\"id\":7}\n1 failing", "done"},
		{post + " && npm test", 1, "1 failing\n{\"id\":7}", "unknown"},
		{"DRY_RUN=1 ./deploy.sh", 0, "", "unknown"},
		{"./deploy.sh", 0, "ERROR: no such cluster", "unknown"},
		{"./deploy.sh", 0, "3 hosts, 0 failed", "done"},
		{"rsync -avn out web:/srv; kubectl apply -f a --dry-run=server", 0, "", ""},
		{"kubectl apply -f a", 0, denied, "failed"},
		{"kubectl apply -f a 2>&1 | tail", 0, denied, "failed"},
		{"kubectl apply -f a", 1, "service/a created\n" + denied, "unknown"},
		{"kubectl apply -f a; kubectl get b", 1, "service/a unchanged", "done"},
		{"gh pr create -f 2>&1 | cat", 0, "a pull request already exists:\nhttps://a.example/a/b/pull/1", "failed"},
		{"url=$(gh pr create -f) && echo $url", 0, "x", "done"},
		{"npm publish 2>&1 | tail", 0, "npm error code E403", "failed"},
		{"npm publish | tail; false", 1, "+ shop@1.0.0", "done"},
		{"aws sns publish --message a || true", 0, "An error occurred (AuthorizationError) when calling", "failed"},
		{"if test -e a; then ls; else npm publish; fi", 0, "a", "unknown"},
	} {
		got := strings.Trim(fmt.Sprint(finished(tt.command, tt.exit, tt.output).Acts), "[]")
		if got != tt.want {
			t.Errorf("%s, exit %d, %q: got %q, want %q", tt.command, tt.exit, tt.output, got, tt.want)
		}
	}
}

func TestAPassNeedsSightOfTheWholeResult(t *testing.T) {
	const ok = "ok  \tshop/a\t0.1s\n"
	many := strings.Repeat(ok, 10000)
	for _, tt := range []struct {
		command, output string
		want            trail.Outcome
	}{
		{"go test ./... | cat", ok + ok, trail.OK},
		{"go test ./...", ok + "…200 tokens truncated…\n" + ok, trail.OK},
		{"go test ./... | cat", ok + "…200 tokens truncated…\n" + ok, trail.Unknown},
		{"go test ./... | cat", ok + "... [1,200 characters omitted] ...\n" + ok, trail.Unknown},
		{"go test ./... | cat", "Output too large to read at once (30 KB). Saved to: /tmp/a\n" + ok, trail.Unknown},
		{"go test ./... | cat", "...output truncated...\n\nFull output saved to: /tmp/a\n\n" + ok, trail.Unknown},
		{"go test ./... | cat", ok + "[Showing lines 9-2008 of 2008. Full output: /tmp/a]", trail.Unknown},
		{"go test ./... | cat", many + "--- FAIL: TestA\n" + many, trail.Failed},
		{"go test ./... | head -2", ok + ok, trail.Unknown},
		{"go test ./... | head -20", ok + ok, trail.OK},
		{"go test ./... | grep ^ok", ok, trail.Unknown},
		{"go test ./... | grep -E '^(ok|FAIL)'", ok, trail.OK},
		{"go test ./... | grep -E 'ok|fail'", ok, trail.Unknown},
		{"go test ./... | grep -iE 'ok|fail'", ok, trail.OK},
		{"go test ./... | grep -m1 -E 'ok|FAIL'", ok, trail.Unknown},
		{"go test ./... | sed -n 1p", ok, trail.Unknown},
		{"go test ./... | sed 1q", ok, trail.Unknown},
		{"go test ./... | sed s/shop/s/", ok, trail.OK},
		{"go test ./... | awk '/^ok/'", ok, trail.Unknown},
		{"cargo test | grep -m1 'test result'", "test result: ok. 2 passed; 0 failed", trail.Unknown},
		{"cargo test | head -5", "running 2 tests\n..\ntest result: ok. 2 passed; 0 failed", trail.Unknown},
		{"npm test | grep Tests:", "Tests: 5 passed, 5 total", trail.Unknown},
		{"npm test | tail -2", "Tests: 5 passed, 5 total\nTime: 1 s", trail.Unknown},
		{"npm test | tail -2", "Test Suites: 1 passed, 1 total\nTests: 5 passed, 5 total", trail.OK},
		{"npx tsc | grep src/a.ts", "", trail.Unknown},
		{"npx tsc | grep error", "", trail.OK},
		{"go test ./... >/dev/null; echo OK", "OK", trail.Unknown},
		{"go test ./... >/dev/null && echo fine; ls", "fine", trail.OK},
		{"go test ./a >/dev/null; go test ./b", ok, trail.Unknown},
		{"go test ./a || go test ./b", ok, trail.Unknown},
		{"go vet ./... 2>/dev/null | tail", "", trail.Unknown},
		{"set -o pipefail; go test ./... | wc -l", "3", trail.OK},
	} {
		if got := finished(tt.command, 0, tt.output).Outcome; got != tt.want {
			t.Errorf("%s, %.60q: got %s, want %s", tt.command, tt.output, got, tt.want)
		}
	}
}
