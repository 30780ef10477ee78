package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// message reads an item of the model's history. Each real message is there and
// in an event too, and the user's role also carries the client's own text. So
// the user's words are taken from here only until an event shows them.
func (r reader) message() {
	switch r.Role {
	case "assistant":
		r.reply(r.content())
	case "developer":
		r.Mark(r.content())
	case "user":
		r.noteLabels()
		for _, said := range texts(r.Content) {
			r.inUserRole(said)
		}
		if r.Cursor.Notes[noteEvents] == "" && r.Labels.source() == "" {
			r.unconfirmedPrompt()
		}
	}
}

func (r reader) inUserRole(said string) {
	if note, ok := text.Tagged(said, "subagent_notification"); ok {
		r.notification(note)
	}
	if rest, ok := strings.CutPrefix(said, "<hook_prompt"); ok {
		_, reason, _ := strings.Cut(rest, ">")
		r.Prompted(reason)
		r.Mark(strings.TrimSuffix(reason, "</hook_prompt>"))
	}
	if cwd, ok := text.Tagged(said, "cwd"); ok && r.Session.Dir == "" {
		r.Session.Dir = cwd
	}
	r.goalNotice(said)
}

func (r reader) unconfirmedPrompt() {
	words := slices.DeleteFunc(texts(r.Content), fromClient)
	if len(words) > 0 || len(r.attachments(nil)) > 0 {
		r.prompt(strings.Join(words, "\n"), unconfirmed)
	}
}

func fromClient(said string) bool {
	said = strings.TrimSpace(said)
	return strings.HasPrefix(said, "<") ||
		strings.HasPrefix(said, "# AGENTS.md instructions") ||
		strings.HasPrefix(said, "Warning: ")
}

func (r reader) reply(said string) {
	r.expect("")
	if len(r.Questions) > 0 {
		r.askAndGoOn(r.Questions)
		return
	}
	if plan, ok := text.Tagged(said, "proposed_plan"); ok {
		r.plan(plan)
	}
	said = text.WithoutTags(withoutGitDirectives(said), []string{"proposed_plan", "oai-mem-citation"})
	r.AddOnce(trail.Step{Kind: trail.Reply, Text: said, Interim: r.Phase == "commentary" || r.Delivery == "async"})
}

// withoutGitDirectives drops lines such as ::git-push{…}, which tell the Codex app to show a button.
func withoutGitDirectives(said string) string {
	var kept strings.Builder
	for line := range strings.Lines(said) {
		if !strings.HasPrefix(line, "::git-") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// fromAgent reads a message between a thread and its subagent.
func (r reader) fromAgent() {
	header, body, _ := strings.Cut(r.content(), "Payload:\n")
	switch {
	case strings.Contains(header, "NEW_TASK"):
		assignment := cmp.Or(strings.TrimSpace(body), "(an assignment that the transcript keeps encrypted)")
		r.Add(trail.Step{Kind: trail.Turn, Text: assignment, Source: trail.Parent})
	case strings.Contains(header, "FINAL_ANSWER"):
		r.report(r.Author, status{Completed: &body})
	}
}

// A status is how a subagent stands. One that is still at work has neither field.
type status struct {
	Completed *string `json:"completed"`
	Errored   *string `json:"errored"`
}

func (r reader) notification(note string) {
	var n struct {
		Path   string `json:"agent_path"`
		ID     string `json:"agent_id"`
		Status status `json:"status"`
	}
	if jsonl.Decode([]byte(note), &n) {
		r.report(n.Path+n.ID, n.Status)
	}
}

func (r reader) report(agent string, st status) {
	r.Update(agentKey(agent), func(s *trail.Step) {
		switch {
		case st.Completed != nil:
			s.Outcome, s.Output = trail.OK, *st.Completed
		case st.Errored != nil:
			s.Outcome, s.Output = trail.Failed, *st.Errored
		}
	})
}

func agentKey(id string) string { return "agent " + id }
