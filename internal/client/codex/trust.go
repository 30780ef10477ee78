package codex

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/client/install"
)

// missingApprovals returns what Codex still waits for the user to approve: first the
// project, then each hook. The approvals are in config, which baton only ever reads.
func missingApprovals(v install.View, config string) []install.Problem {
	if v.Plugin { // it makes up for any hook of init's
		return missingPluginApprovals(v, config)
	}
	main := install.ProjectSite(v.Project.Env, mainCheckout(v.Project.Base))
	problems := projectProblems(v, main, config)
	for _, s := range []*install.Site{main, v.User} {
		path := layout(s, v.Folder).Hooks.Path
		events := unapproved(s.Text(path), path, v.User.Setting(config, "hooks", "state"))
		if len(events) == 0 {
			continue
		}
		problems = append(problems, install.Problem{
			Text: fmt.Sprintf("Codex silently skips baton's hooks in %s that are unapproved, changed "+
				"or switched off: %s", s.Show(path), strings.Join(events, ", ")),
			Fix: approveHooks,
		})
	}
	return problems
}

// missingPluginApprovals does not notice an approval that an update of the plugin has outdated.
func missingPluginApprovals(v install.View, config string) []install.Problem {
	state := v.User.Setting(config, "hooks", "state")
	var events []string
	for _, event := range hooks.Events {
		approval := install.Lookup(state, install.PluginID+":"+pluginHooks+":"+snakeCase(event)+":0:0")
		if install.Lookup(approval, "trusted_hash") == nil || install.IsFalse(install.Lookup(approval, "enabled")) {
			events = append(events, event)
		}
	}
	if len(events) == 0 {
		return nil
	}
	return []install.Problem{{
		Text: "Codex silently skips the hooks of baton's plugin that are unapproved or switched off: " +
			strings.Join(events, ", "),
		Fix: approveHooks,
	}}
}

const approveHooks = "start codex here, and approve and enable them in /hooks"

func snakeCase(event string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
}

// projectProblems returns why Codex would ignore the project's own files. main is
// the checkout of which the project is a linked worktree, or else the project.
func projectProblems(v install.View, main *install.Site, config string) (problems []install.Problem) {
	l := layout(v.Project, "")
	if !v.Project.Holds(l.Hooks) && !v.Project.Holds(l.Server) {
		return nil
	}
	trustLevel := func(s *install.Site) string {
		level, _ := v.User.Setting(config, "projects", s.Base, "trust_level").(string)
		return level
	}
	if cmp.Or(trustLevel(v.Project), trustLevel(main)) != "trusted" {
		problems = append(problems, install.Problem{
			Text: "Codex does not trust this project, so it ignores the hooks and the MCP entry in .codex",
			Fix:  "start codex here, and trust the project when it asks",
		})
	}
	if v.Project.Holds(l.Hooks) && !main.Holds(layout(main, "").Hooks) {
		problems = append(problems, install.Problem{
			Text: "in a linked worktree Codex takes its hooks from the main checkout, which has none of baton's",
			Fix:  "in " + main.Base + ", run: baton init codex",
		})
	}
	return problems
}

// unapproved returns the events of baton's hooks that Codex will not run. It keys
// an approval by the hook's file and position, and stores a hash of its meaning.
func unapproved(text, path string, state any) (events []string) {
	for _, h := range hooks.FoundIn(text) {
		event := snakeCase(h.Event)
		approval := install.Lookup(state, path+":"+event+":"+strings.Join(h.Position, ":"))
		hash := install.Lookup(approval, "trusted_hash")
		// The hash is worked out only for what baton writes; a user's own hook may have other fields.
		changed := h.Current && hash != hookHash(event, hooks.Call(h.Event))
		if hash == nil || changed || install.IsFalse(install.Lookup(approval, "enabled")) {
			events = append(events, h.Event)
		}
	}
	return events
}

func hookHash(event, call string) string {
	handler := map[string]any{
		"type":    "command",
		"command": install.LocalCommand(call),
		"timeout": install.HookTimeout,
		"async":   false,
	}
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
