package install

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"
)

// codexTrust returns what Codex still waits for the user to approve: first the
// project, then each hook. baton only ever reads those approvals.
func codexTrust(v view, config string) (problems []Problem) {
	main := newSite(v.project.Machine, mainCheckout(v.project.base), false)
	if l := codexLayout(v.project, ""); v.project.holds(l.hooks) || v.project.holds(l.server) {
		level := func(s *site) string {
			level, _ := v.user.setting(config, "projects", s.base, "trust_level").(string)
			return level
		}
		if cmp.Or(level(v.project), level(main)) != "trusted" {
			problems = append(problems, Problem{"Codex does not trust this project, so it ignores the hooks and the MCP entry in .codex", "start codex here, and trust the project when it asks"})
		}
		if v.project.holds(l.hooks) && !main.holds(codexLayout(main, "").hooks) {
			problems = append(problems, Problem{"in a linked worktree Codex takes its hooks from the main checkout, which has none of baton's", "in " + main.base + ", run: baton init codex"})
		}
	}
	for _, s := range []*site{main, v.user} {
		path := codexLayout(s, v.folder).hooks.path
		if events := unapproved(s.open(path).text, path, v.user.setting(config, "hooks", "state")); len(events) > 0 {
			problems = append(problems, Problem{
				fmt.Sprintf("Codex silently skips baton's hooks in %s that are unapproved, changed or switched off: %s", s.show(path), strings.Join(events, ", ")),
				"start codex here, and approve and enable them in /hooks",
			})
		}
	}
	return problems
}

// unapproved returns the events of baton's hooks that Codex will not run. It keys
// an approval by the hook's file and position, and stores a hash of its meaning.
func unapproved(text, path string, state any) (events []string) {
	d, err := parseJSON(text, nil)
	if err != nil {
		return nil
	}
	wordBreak := regexp.MustCompile(`\B[A-Z]`)
	for _, k := range codexHooks().find(d) {
		event := strings.ToLower(wordBreak.ReplaceAllString(k.event, "_$0"))
		approval := lookup(state, strings.Join([]string{path, event, k.path[2], k.path[4]}, ":"))
		hash := lookup(approval, "trusted_hash")
		// The hash is worked out only for what baton writes; a user's own hook may have other fields.
		current := k.alone && d.holds(k.entry(), codexHooks().entry(k.event))
		if hash == nil || isFalse(lookup(approval, "enabled")) || current && hash != codexHash(event, codexHooks().call(k.event)) {
			events = append(events, k.event)
		}
	}
	return events
}

func codexHash(event, call string) string {
	command := shCommand(call)
	if runtime.GOOS == "windows" {
		command = windowsCommand(call)
	}
	handler := map[string]any{"type": "command", "command": command, "timeout": timeout, "async": false}
	data, _ := json.Marshal(map[string]any{"event_name": event, "hooks": []any{handler}}, json.Deterministic(true))
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

// mainCheckout returns the checkout of which root is a linked worktree, or root.
func mainCheckout(root string) string {
	data, _ := os.ReadFile(filepath.Join(root, ".git"))
	dir := filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:")))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	if main, ok := strings.CutSuffix(filepath.Dir(dir), filepath.FromSlash("/.git/worktrees")); ok {
		return main
	}
	return root
}
