//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The task that the tests hand over. The prompt names neither the file nor the
// command, so a brief can know them only from what the first agent did.
const (
	constraint  = `Leave the "legacy" rounding in payments/ alone, even if $TOTAL looks off.`
	firstPrompt = "Raise the sales tax to 20 percent. " + constraint
	editedFile  = "cart.js"
	testCommand = "node --test cart.test.js"
	ratePatch   = "*** Begin Patch\n*** Update File: " + editedFile +
		"\n@@\n-const rate = 0.1;\n+const rate = 0.2;\n*** End Patch\n"

	// firstRemark is in the first agent's own history, before its last words.
	firstRemark = "The rate is a constant in the cart."
	lastRemark  = "Now the tests."
)

func newShop(t *testing.T) *world {
	t.Helper()
	return newWorld(t, map[string]string{
		editedFile: "const rate = 0.1;\nexports.tax = (cents) => cents * rate;\n",
		"cart.test.js": `const assert = require("node:assert");
require("node:test")("tax is whole cents", () => assert.equal(require("./cart.js").tax(999), 200));
`,
		"payments/round.js": "exports.round = Math.floor;\n",
	})
}

// claudeHitsItsLimit has Claude Code take the prompt, edit a file and run a
// failing test before the model refuses to go on.
func claudeHitsItsLimit(w *world, prompt string) {
	w.t.Helper()
	path := filepath.Join(w.repo, editedFile)
	w.model.script(
		reply{text: firstRemark, tool: "Read", input: object{"file_path": path}},
		reply{tool: "Edit", input: object{"file_path": path, "old_string": "0.1", "new_string": "0.2"}},
		reply{text: lastRemark, tool: "Bash", input: object{"command": testCommand}},
		reply{limited: true},
	)
	out, err := w.try("claude", "--permission-mode", "acceptEdits", "-p", prompt)
	if err == nil || !strings.Contains(out, "429") {
		w.t.Fatalf("Claude Code did not stop at the rate limit (error: %v):\n%s", err, out)
	}
	requireFailedAttempt(w)
}

// codexGivesUp has Codex do the same work, and end its turn.
func codexGivesUp(w *world, prompt string) {
	w.t.Helper()
	w.model.script(
		reply{text: firstRemark, tool: "apply_patch", input: ratePatch},
		reply{text: lastRemark, tool: "exec_command", input: object{"cmd": testCommand, "yield_time_ms": patience.Milliseconds()}},
		reply{text: "The rate is raised, but a test fails."},
	)
	// Not every system that runs the tests can start Codex's own sandbox.
	w.run("codex", "exec", "--sandbox", "danger-full-access", prompt)
	requireFailedAttempt(w)
}

// requireFailedAttempt keeps a client that refused a tool call from looking
// like a fault in baton.
func requireFailedAttempt(w *world) {
	w.t.Helper()
	requests := w.model.received()
	results := requests[len(requests)-1].text("tool")
	source, err := os.ReadFile(filepath.Join(w.repo, editedFile))
	w.must(err)
	if !strings.Contains(string(source), "rate = 0.2") || !strings.Contains(results, "ERR_ASSERTION") {
		w.t.Fatalf("the client did not edit the file and run the failing test; its tools said:\n%s", results)
	}
}
