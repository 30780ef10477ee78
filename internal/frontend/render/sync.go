package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/syncer"
)

// Synced returns what a sync did, and the logs that it set aside.
func Synced(s syncer.Synced) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: received %s, sent %d", text.Line(s.Remote), text.Count(s.Received, "event"), s.Sent)
	if s.Pushed > 0 {
		fmt.Fprintf(&b, ", updated %s", text.Count(s.Pushed, "ref"))
	}
	b.WriteString("\n")
	for _, log := range s.SetAside {
		fmt.Fprintf(&b, "set aside %s: %s\n  %s\n", text.Line(log.Log), text.Line(log.Reason), log.Fix)
	}
	return b.String()
}

// Disclosure returns what a sync makes visible, listing at most limit of the entries.
func Disclosure(d syncer.Disclosure, limit int) string {
	counts := map[string]int{}
	for _, e := range d.Entries {
		counts[e.Kind]++
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, text.Count(counts[kind], text.Line(kind)))
	}
	var b strings.Builder
	where := d.URL
	if !d.Server {
		where = d.Remote + " (" + d.URL + ")"
	}
	fmt.Fprintf(&b, "Everyone who can read %s will see %s%s\n",
		text.Line(where), text.Count(len(d.Entries), "entry"), suffix(strings.Join(kinds, ", ")))
	b.WriteString(List(d.Entries[:min(limit, len(d.Entries))]))
	if more := len(d.Entries) - limit; more > 0 {
		fmt.Fprintf(&b, "… and %d more: baton sync --dry-run lists all, and with --json in full\n", more)
	}
	b.WriteString("They will also see later entries, the reasons for verdicts, the commands and output in receipts,\n" +
		"and the time, commit, agent and session of each write.\n")
	fmt.Fprintf(&b, "The trail and %s stay here.\n", text.Count(d.Private, "private entry"))
	switch {
	case d.Server:
		b.WriteString("From now on this clone uses the server's reviewers. What you have decided so far still holds\n" +
			"here; on the server your rules wait for one of them. Effects are claimed on the server,\n" +
			"and refused while it cannot be reached. The token is kept in this clone, where agents can read it.\n")
		if d.Auto {
			b.WriteString("The settings say sync = \"auto\": hooks will sync in the background.\n")
		}
	case d.Auto:
		b.WriteString("The settings say sync = \"auto\": hooks will sync in the background, " +
			"and each push runs your pre-push hook.\n")
	}
	return b.String()
}
