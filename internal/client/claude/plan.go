package claude

import (
	"cmp"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
)

// The parts, in order, of the message with which the client starts a new session when the
// user approves a plan and clears the context.
const (
	planLead       = "Implement the following plan:"
	planTranscript = "\nIf you need specific details from before exiting plan mode"
	planFeedback   = "\nUser feedback on this plan: "
)

// opensWithPlan reports whether said, the record's text, is that message.
// The first versions that wrote it did not mark the record.
func (r *record) opensWithPlan(said string) bool {
	unmarked := r.Origin == nil && r.PromptSource == "" && strings.HasPrefix(said, planLead+"\n\n# ")
	return r.PlanContent != "" || unmarked
}

// cutPlan parts that message into the plan and what follows it.
func (r *record) cutPlan(said string) (plan, after string) {
	said = strings.TrimPrefix(said, planLead)
	if _, after, found := strings.Cut(said, r.PlanContent); found && r.PlanContent != "" {
		return r.PlanContent, after
	}
	end := strings.LastIndex(said, planTranscript)
	if end < 0 {
		end = len(said)
	}
	return cmp.Or(r.PlanContent, said[:end]), said[end:]
}

// sessionNamedIn returns the id of the session in which the plan was made, or "".
func sessionNamedIn(afterPlan string) string {
	_, hint, _ := strings.Cut(afterPlan, planTranscript)
	line, _, _ := strings.Cut(hint, "\n")
	return where.SessionIn(line)
}

// approvedPlan records the plan, the turn that the client makes of it, and what the user added.
func (r reader) approvedPlan(said string) {
	if r.isRepeated() {
		return
	}
	plan, after := r.cutPlan(said)
	_, feedback, _ := strings.Cut(after, planFeedback)
	if id := sessionNamedIn(after); id != r.Session.ID && !r.Helper {
		r.Session.Follows = cmp.Or(r.Session.Follows, id)
	}
	r.add(trail.Step{Kind: trail.Plan, Text: plan, Outcome: trail.OK})
	r.add(trail.Step{
		Kind: trail.Turn, Key: turnKey(r.ParentUUID.id), ID: r.UUID, Source: trail.ApprovedPlan,
		Text: planLead + "\n\n" + strings.TrimSpace(plan),
	})
	r.add(trail.Step{
		Kind: trail.Turn, MidTurn: true, Prompt: "a plan that the user approved",
		Text: cmp.Or(r.PlanFeedback, feedback),
	})
}
