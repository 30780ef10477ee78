package hook

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// newProject makes a scratch repository the working directory, with a scratch home and
// none of the variables of an agent or a ledger.
func newProject(t *testing.T) string {
	t.Helper()
	kept := map[string]bool{}
	for _, pair := range agent.Env(os.Environ()).WithoutCaller() {
		kept[pair] = !strings.HasPrefix(pair, "BATON_") && !strings.HasPrefix(pair, "XDG_") && !strings.HasPrefix(pair, "GIT_")
	}
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		movesFolder := strings.HasSuffix(name, "_HOME") || strings.HasSuffix(name, "_DIR") || strings.HasSuffix(name, "APPDATA")
		if name != "" && (!kept[pair] || movesFolder) {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("USERPROFILE", os.Getenv("HOME"))
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	if out, err := exec.CommandContext(t.Context(), "git", "init", "-q").CombinedOutput(); err != nil {
		t.Fatalf("git init: %v: %s", err, out)
	}
	return root
}

// withRule gives the project a ledger with one rule in it, and returns the ledger's log.
func withRule(t *testing.T, root, rule string) hooklog.Log {
	t.Helper()
	l, err := ops.Open(t.Context(), txn.Options{Dir: root})
	if err != nil {
		t.Fatal(err)
	}
	draft := entries.Draft{Content: view.Content{Kind: "constraint", Text: rule}}
	if _, _, err := entries.Add(t.Context(), l, draft); err != nil {
		t.Fatal(err)
	}
	return hooklog.Log(l.StoreDir)
}

func fire(client, event, input string) (stdout, stderr string) {
	var out, errs bytes.Buffer
	c := &call{client: client, event: event, stdin: strings.NewReader(input), stderr: &errs}
	c.run(&out, time.Minute)
	return out.String(), errs.String()
}

func TestASessionIsBriefedOnceInTheFolderThatItsClientNames(t *testing.T) {
	root := newProject(t)
	log := withRule(t, root, "never touch the schema")
	t.Chdir(t.TempDir())
	input := fmt.Sprintf(`{"session_id":"s1","cwd":%q}`, root)

	stdout, stderr := fire("claude", "SessionStart", input)
	if !strings.Contains(stdout, "never touch the schema") || !strings.Contains(stdout, `"SessionStart"`) || stderr != "" {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
	if stdout, stderr := fire("claude", "UserPromptSubmit", input); stdout+stderr != "" {
		t.Errorf("at the prompt: stdout %q, stderr %q", stdout, stderr)
	}
	if fired := log.LastFired(); len(fired) != 2 || fired[0].Client != "claude" || fired[0].Event != hooks.OnPrompt {
		t.Errorf("fired %+v", fired)
	}
}

func TestAFaultIsLoggedAndTheAgentGoesOn(t *testing.T) {
	log := withRule(t, newProject(t), "a rule")
	for _, c := range []struct{ client, event, input, stdout, fault string }{
		{"emacs", "Stop", `{"session_id":"s1"}`, "", `unknown client "emacs"`},
		{"claude", "Notification", `{"session_id":"s1"}`, "", `nothing to do at the event "Notification"`},
		{"claude", "Stop", ``, "", "its input is empty"},
		{"claude", "Stop", `{}`, "", "names no session"},
		{"cursor", "stop", `[`, "{}\n", "not one JSON object"},
	} {
		stdout, stderr := fire(c.client, c.event, c.input)
		faults := log.Faults(time.Time{})
		if stdout != c.stdout || !strings.Contains(stderr, c.fault) || len(faults) == 0 || !strings.Contains(faults[0].Text, c.fault) {
			t.Errorf("%+v: stdout %q, stderr %q, log %+v", c, stdout, stderr, faults)
		}
	}
}

func TestWithNoLedgerAFaultGoesToTheUsersLog(t *testing.T) {
	root := newProject(t)
	fire("claude", "Stop", "")
	if faults := hooklog.User(os.Getenv).Faults(time.Time{}); len(faults) != 1 {
		t.Errorf("the user's log has %+v", faults)
	}
	if _, err := os.Stat(filepath.Join(root, ".git", "baton")); err == nil {
		t.Error("the fault started a ledger")
	}
}

// A readerFunc is an input that misbehaves.
type readerFunc func()

func (f readerFunc) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestItAnswersWhateverHappens(t *testing.T) {
	newProject(t)
	for _, c := range []struct {
		input readerFunc
		limit time.Duration
		fault string
	}{
		{func() { select {} }, time.Millisecond, "it gave up after 1ms"},
		{func() { panic("oops") }, time.Minute, "it crashed, which is a bug in baton: oops"},
	} {
		var stdout, stderr bytes.Buffer
		(&call{client: "cursor", event: "stop", stdin: c.input, stderr: &stderr}).run(&stdout, c.limit)
		if stdout.String() != "{}\n" || !strings.Contains(stderr.String(), c.fault) {
			t.Errorf("stdout %q, stderr %q, want %q", &stdout, &stderr, c.fault)
		}
	}
}

func TestUsageFromTheStatusLine(t *testing.T) {
	const input = `{"session_id":"s1","timestamp":1,"rate_limits":{"five_hour":{"used_percentage":91}}}`
	opts, event, err := Usage(strings.NewReader(input))
	if err != nil || opts.Client != "claude" || opts.Session != "s1" || event.Kind != hooks.OnUsage || event.Usage.Plan != 91 {
		t.Errorf("%+v, %+v, error %v", opts, event, err)
	}
}

func TestOutsideAProjectAHookPrintsAndMakesNothing(t *testing.T) {
	newProject(t)
	for _, dir := range []string{t.TempDir(), os.Getenv("HOME")} {
		stdout, stderr := fire("gemini", "BeforeAgent", fmt.Sprintf(`{"session_id":"s1","cwd":%q,"prompt":"continue"}`, dir))
		if _, err := os.Stat(filepath.Join(dir, ".baton")); err == nil || stdout+stderr != "" {
			t.Errorf("in %s: stdout %q, stderr %q, and a ledger: %v", dir, stdout, stderr, err == nil)
		}
	}
}

func TestARequestThatMetNoLimitOpensNothing(t *testing.T) {
	root := newProject(t)
	for _, fields := range []string{`"status":"completed","error":null`, `"status":"failed","error":"stream disconnected"`} {
		var printed bytes.Buffer
		input := strings.NewReader(`{"session_id":"s1",` + fields + `}`)
		(&call{client: "codex", event: "PostModelRequest", stdin: input, stderr: &printed}).run(&printed, time.Minute)
		if _, err := os.Stat(filepath.Join(root, ".git/baton")); err == nil || printed.Len() > 0 {
			t.Errorf("%s made a ledger, or printed %q", fields, &printed)
		}
	}
}

func TestEachClientIsToldOfALimitInItsOwnWayAndOnce(t *testing.T) {
	newProject(t)
	for _, tc := range []struct{ client, event, fields, stdout, stderr string }{
		{"claude", "StopFailure", `"error":"rate_limit"`, `{"terminalSequence":"\u001b]2;baton: this session met`, ""},
		{"codex", "PostModelRequest", `"status":"failed","error":"last status: 429"`, "", "baton: this session met"},
		{"copilot", "errorOccurred", `"errorContext":"model_call","error":{"message":"rate_limit_error"}`, `"type":"progress"`, ""},
		{"opencode", "Stop", `"error":"429 No more"`, `{"message":"baton: this session met`, ""},
	} {
		for try, want := range [][2]string{{tc.stdout, tc.stderr}, {}} {
			var printed [2]bytes.Buffer
			input := strings.NewReader(`{"session_id":"s1",` + tc.fields + `}`)
			(&call{client: tc.client, event: tc.event, stdin: input, stderr: &printed[1]}).run(&printed[0], time.Minute)
			for i := range want {
				if got := printed[i].String(); !strings.Contains(got, want[i]) || want[i] == "" && got != "" {
					t.Errorf("%s, try %d: printed %q, want %q", tc.client, try+1, got, want[i])
				}
			}
		}
	}
}
