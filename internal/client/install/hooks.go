package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The commands of a hook. With no baton on the PATH they print nothing, and they
// exit 0 even if another program has that name: 2 would block the agent. Codex
// asks for approval again when one changes, so leave them as they are.
func shCommand(call string) string { return "command -v baton >/dev/null && " + call + " || true" }

// windowsCommand means the same to cmd and to each edition of PowerShell.
func windowsCommand(call string) string { return `cmd /d /c "` + call + ` 2>nul & exit 0"` }

// ownCommand matches the bare call, and every form in which baton has written
// it. Any other command that calls baton is the user's.
var ownCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(command -v baton >/dev/null && |cmd /d /c ")?baton hook \w+ \w+( \|\| true| 2>nul & exit 0")?$`)
})

// hooks is baton's handlers in the "hooks" object of a JSON file.
type hooks struct {
	client  string
	events  []string
	handler func(call string) string // the JSON of one that runs call
	heading heading

	// grouped says that each event lists groups of handlers. The group of an
	// event about a tool gets the matcher.
	grouped bool
	matcher string
}

// A hook is a handler that calls baton.
type hook struct {
	event string
	path  []string
	own   bool // baton wrote it
	alone bool // its group has no other handler
}

// entry returns the path of what stands for the hook in its event's list, or of
// just the handler if the user has put others beside it.
func (k hook) entry() []string {
	if k.alone {
		return k.path[:3]
	}
	return k.path
}

func (h hooks) call(event string) string { return "baton hook " + h.client + " " + event }

func (h hooks) entry(event string) string {
	handler := h.handler(h.call(event))
	switch {
	case !h.grouped:
		return handler
	case h.matcher != "" && strings.Contains(event, "Tool"):
		return fmt.Sprintf(`{"matcher":%s,"hooks":[%s]}`, quote(h.matcher), handler)
	}
	return `{"hooks":[` + handler + `]}`
}

// find returns the hooks that call baton, in the order of the file.
func (h hooks) find(d *document) (found []hook) {
	consider := func(alone bool, path ...string) {
		handler, _ := d.get(path...).(map[string]any)
		for _, field := range []string{"command", "bash"} {
			if command, _ := handler[field].(string); strings.Contains(command, " hook "+h.client+" ") && strings.Contains(command, "baton") {
				found = append(found, hook{path[1], path, ownCommand().MatchString(command), alone})
				return
			}
		}
	}
	events := items(d.find("hooks"))
	for i, event := range events {
		if index(events, event.key) != i {
			continue
		}
		for _, entry := range items(event.value) {
			if !h.grouped {
				consider(true, "hooks", event.key, entry.key)
				continue
			}
			handlers := items(d.find("hooks", event.key, entry.key, "hooks"))
			for _, handler := range handlers {
				consider(len(handlers) == 1, "hooks", event.key, entry.key, "hooks", handler.key)
			}
		}
	}
	return found
}

func (h hooks) in(text string) (bool, error) {
	d, err := parseJSON(text, nil)
	return err == nil && len(h.find(d)) > 0, err
}

func (h hooks) add(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil {
		return "", err
	}
	h.heading.add(d, "hooks")
	for _, event := range h.events {
		found := h.find(d)
		switch i := slices.IndexFunc(found, func(k hook) bool { return k.event == event }); {
		case i < 0:
			d.push([]string{"hooks", event}, h.entry(event))
		case found[i].own && found[i].alone:
			d.replace(found[i].entry(), h.entry(event))
		case found[i].own:
			d.replace(found[i].path, h.handler(h.call(event)))
		}
	}
	h.dropAll(d, func(k hook, earlier []hook) bool {
		return !slices.Contains(h.events, k.event) || slices.ContainsFunc(earlier, func(e hook) bool { return e.event == k.event })
	})
	return d.text, d.err
}

func (h hooks) remove(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil {
		return "", err
	}
	if h.dropAll(d, func(hook, []hook) bool { return true }); d.text != text {
		h.heading.remove(d, "hooks")
	}
	return d.text, d.err
}

// dropAll deletes those of baton's own hooks that unwanted accepts. It works from
// the last, so that the paths of the others stay true.
func (h hooks) dropAll(d *document, unwanted func(k hook, earlier []hook) bool) {
	found := h.find(d)
	for i := range slices.Backward(found) {
		if now := h.find(d); i < len(now) && now[i].own && unwanted(now[i], now[:i]) {
			d.drop(now[i].entry())
		}
	}
}
