package workspace

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

const withdrawnFile = "memory/withdrawn.md"

func write(v bridge.View) (bridge.Output, error) {
	out := bridge.Output{Files: map[string][]byte{}}
	lists := map[string][]bridge.Known{}
	for _, k := range markdown.Carried(v, &out.Omitted) {
		name := fileFor(k)
		lists[name] = append(lists[name], k)
		out.Entries++
	}
	for name, list := range lists {
		title := name
		switch {
		case name == withdrawnFile:
			title = "No longer in force"
		case path.Dir(name) != ".":
			title = strings.TrimSuffix(path.Base(name), ".md")
		default:
			list = flipOrder(list, func(k bridge.Known) ledger.Kind { return k.Kind })
		}
		out.Files[name] = markdown.List(title, list)
	}
	if v.Task.ID != "" {
		out.Files["HANDOFF.md"] = []byte(v.Brief)
	}
	out.Omit(len(v.Steps), "steps of sessions, but for what the brief says of them")
	return out, nil
}

// flipOrder turns the ledger's order into that of a file which is no log, and back. Such a file
// is ordered as a brief is: the newest first, but checks as they were added.
func flipOrder[T any](list []T, kind func(T) ledger.Kind) []T {
	var checks, others []T
	for _, x := range list {
		if kind(x) == ledger.Check {
			checks = append(checks, x)
		} else {
			others = append(others, x)
		}
	}
	slices.Reverse(others)
	return append(checks, others...)
}

// fileFor returns the file that an entry goes into. MEMORY.md is the only one that an agent keeps
// out of group chats, and what is withdrawn goes where no session starts by reading it.
func fileFor(k bridge.Known) string {
	switch {
	case k.Private:
		return "MEMORY.md"
	case !k.Status.Live():
		return withdrawnFile
	case k.Kind == ledger.Profile && strings.HasPrefix(k.Entry.Text, aboutUser):
		return "USER.md"
	case k.Kind == ledger.Profile:
		return "SOUL.md"
	case k.Entry.Every != "":
		return "HEARTBEAT.md"
	case k.Scope != ledger.Project || k.Kind.InTask(false):
		return "NOW.md"
	case k.Kind == ledger.Note || k.Kind == ledger.Finding:
		return "memory/" + k.When().UTC().Format(time.DateOnly) + ".md"
	}
	return "AGENTS.md"
}
