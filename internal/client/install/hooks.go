package install

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
)

// HookTimeout is how many seconds a client is told to give a hook.
const HookTimeout = 10

// ShCommand returns the command of a hook that runs call. With no baton on the PATH it
// prints nothing, and it exits 0 even if another program has that name: 2 would block
// the agent. A client may ask for approval again when it changes, so leave it as it is.
func ShCommand(call string) string { return "command -v baton >/dev/null && " + call + " || true" }

// WindowsCommand is [ShCommand] for cmd and for each edition of PowerShell.
func WindowsCommand(call string) string { return `cmd /d /c "` + call + ` 2>nul & exit 0"` }

// LocalCommand is for a client that has one command for all systems, and gives
// it to PowerShell on Windows.
func LocalCommand(call string) string {
	if runtime.GOOS == "windows" {
		return WindowsCommand(call)
	}
	return ShCommand(call)
}

// ownCommand matches the bare call, and every form in which baton has written
// it. Any other command that calls baton is the user's.
var ownCommand = pattern.Lazy(`^(command -v baton >/dev/null && |cmd /d /c ")?` +
	`baton hook \w+ \w+` +
	`( \|\| true| 2>nul & exit 0")?$`)

// Hooks is baton's handlers in the "hooks" object of a JSON file.
type Hooks struct {
	Client  string
	Events  []string
	Handler func(call string) string // the JSON of one that runs call
	Heading Heading

	// Grouped says that each event lists groups of handlers. The group of an
	// event about a tool gets the Matcher.
	Grouped bool
	Matcher string
}

// A FoundHook is a handler in a file that calls baton.
type FoundHook struct {
	Event string
	// Position is its index in the event's list, or those of its group and within that.
	Position []string
	// Current says that it is just what baton would write now.
	Current bool
}

// FoundIn returns the hooks that call baton in a file's text, if that is valid.
func (h Hooks) FoundIn(text string) (found []FoundHook) {
	d, err := parseJSON(text, nil)
	if err != nil {
		return nil
	}
	for _, k := range h.find(d) {
		position := []string{k.path[2]}
		if h.Grouped {
			position = append(position, k.path[4])
		}
		current := k.alone && d.holds(k.entry(), h.entry(k.event))
		found = append(found, FoundHook{Event: k.event, Position: position, Current: current})
	}
	return found
}

// A hook is a handler that calls baton.
type hook struct {
	event string
	path  []string // "hooks", the event and an index; in a group, then "hooks" and another index
	own   bool     // baton wrote it
	alone bool     // its group has no other handler
}

// entry returns the path of what stands for the hook in its event's list, or of
// just the handler if the user has put others beside it.
func (k hook) entry() []string {
	if k.alone {
		return k.path[:3]
	}
	return k.path
}

// Call returns the bare command for an event.
func (h Hooks) Call(event string) string { return "baton hook " + h.Client + " " + event }

func (h Hooks) entry(event string) string {
	handler := h.Handler(h.Call(event))
	switch {
	case !h.Grouped:
		return handler
	case h.Matcher != "" && strings.Contains(event, "Tool"):
		return fmt.Sprintf(`{"matcher":%s,"hooks":[%s]}`, Quote(h.Matcher), handler)
	}
	return `{"hooks":[` + handler + `]}`
}

// find returns the hooks that call baton, in the order of the file.
func (h Hooks) find(d *document) (found []hook) {
	consider := func(alone bool, path ...string) {
		handler, _ := d.get(path...).(map[string]any)
		for _, field := range []string{"command", "bash"} {
			command, _ := handler[field].(string)
			if strings.Contains(command, " hook "+h.Client+" ") && strings.Contains(command, "baton") {
				found = append(found, hook{path[1], path, ownCommand().MatchString(command), alone})
				return
			}
		}
	}
	events := items(d.find("hooks"))
	for i, event := range events {
		if index(events, event.key) != i {
			continue // a later member of the same name counts instead
		}
		for _, entry := range items(event.value) {
			if !h.Grouped {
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

func (h Hooks) in(text string) (bool, error) {
	d, err := parseJSON(text, nil)
	return err == nil && len(h.find(d)) > 0, err
}

func (h Hooks) add(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil {
		return "", err
	}
	h.Heading.add(d, "hooks")
	for _, event := range h.Events {
		found := h.find(d)
		switch i := slices.IndexFunc(found, func(k hook) bool { return k.event == event }); {
		case i < 0:
			d.push([]string{"hooks", event}, h.entry(event))
		case found[i].own && found[i].alone:
			d.replace(found[i].entry(), h.entry(event))
		case found[i].own:
			d.replace(found[i].path, h.Handler(h.Call(event)))
		}
	}
	h.dropAll(d, func(k hook, earlier []hook) bool {
		repeated := slices.ContainsFunc(earlier, func(e hook) bool { return e.event == k.event })
		return repeated || !slices.Contains(h.Events, k.event)
	})
	return d.text, d.err
}

func (h Hooks) remove(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil {
		return "", err
	}
	h.dropAll(d, func(hook, []hook) bool { return true })
	if d.text != text {
		h.Heading.remove(d, "hooks")
	}
	return d.text, d.err
}

// dropAll deletes those of baton's own hooks that unwanted accepts. It works from
// the last, so that the paths of the others stay true.
func (h Hooks) dropAll(d *document, unwanted func(k hook, earlier []hook) bool) {
	found := h.find(d)
	for i := range slices.Backward(found) {
		if now := h.find(d); i < len(now) && now[i].own && unwanted(now[i], now[:i]) {
			d.drop(now[i].entry())
		}
	}
}
