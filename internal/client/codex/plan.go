package codex

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// The openings of the prompts that a front end sends when the user approves a plan.
const (
	implementPlan = "Implement the plan."
	planFollows   = "PLEASE IMPLEMENT THIS PLAN:"
	planAfresh    = "A previous agent produced the plan below" // its paragraph is followed by the plan
	planInFile    = "Read the approved plan at "
)

const planKey = "plan"

func (r reader) plan(plan string) { r.AddOnce(trail.Step{Kind: trail.Plan, Key: planKey, Text: plan}) }

// planPiece reads a piece of the plan that a fresh thread is given as if by a tool.
func (r reader) planPiece(piece string) {
	if r.Last().Kind != trail.Plan {
		r.plan(piece)
		return
	}
	r.Update(planKey, func(s *trail.Step) { s.Text += "\n" + piece })
}

// approval reads a turn that approves a plan, if it is one. Its words are not the user's.
func (r reader) approval(turn *trail.Step) {
	known, _ := r.Find(planKey)
	plan := known.Text
	switch said := turn.Text; {
	case strings.HasPrefix(said, planFollows):
		plan = strings.TrimPrefix(said, planFollows)
	case strings.HasPrefix(said, planAfresh):
		_, plan, _ = strings.Cut(said, "\n\n")
	case strings.HasPrefix(said, planInFile) && strings.HasSuffix(said, "approved-plan.md and implement it."):
		plan = r.attached(strings.TrimSuffix(strings.TrimPrefix(said, planInFile), " and implement it."))
		turn.Text += "\n\n" + plan
		if plan == "" {
			turn.Source = "the client, for a plan that the user approved"
			return
		}
	case said == implementPlan && plan != "":
		turn.Text += "\n\n" + plan
	case strings.EqualFold(strings.TrimRight(said, ".!")+".", implementPlan):
		r.approvePlan() // the user typed it
		return
	default:
		return
	}
	plan = strings.TrimSpace(plan)
	if plan != "" && known.Text != trail.Stored(trail.Step{Text: plan}).Text {
		r.plan(plan)
	}
	r.approvePlan()
	turn.Source = trail.ApprovedPlan
	if s := r.Session; len(r.prompts()) == 1 && s.ForkOf == "" && s.Follows == "" && !r.Helper {
		s.Follows = r.planner(plan)
	}
}

func (r reader) approvePlan() { r.Update(planKey, func(s *trail.Step) { s.Outcome = trail.OK }) }

// attached returns the text of a file in which the client keeps a plan or a long goal, or "". A
// transcript may come from anybody, so the file is looked for only among the attachments beside it.
func (r reader) attached(path string) string {
	top, inHome := homeOf(r.Session.Path)
	_, name, ok := strings.Cut(strings.ReplaceAll(path, `\`, "/"), "/attachments/")
	if !inHome || !ok {
		return ""
	}
	root, err := os.OpenRoot(filepath.Join(top, "attachments"))
	if err != nil {
		return ""
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	data, _ := root.ReadFile(name) // an unreadable one is as good as gone
	return strings.TrimSpace(string(data))
}

// planner returns the id of the thread that proposed the plan with which this one starts, or "".
// Nothing names it, so it looks in the few of the same folder that were written nearest to now.
func (r reader) planner(plan string) string {
	const days, mostOpened = 30, 20
	now := r.Cursor.At
	distance := map[string]time.Duration{}
	var paths []string
	for _, path := range rolloutsNear(r.Session.Path, now.AddDate(0, 0, -days).Format(time.DateOnly)) {
		if info, err := os.Stat(path); err == nil {
			paths = append(paths, path)
			distance[path] = info.ModTime().Sub(now).Abs()
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	for _, path := range paths[:min(len(paths), mostOpened)] {
		f := readRollout(path)
		mayBe := f.meta.Cwd == r.Session.Dir && f.meta.ID != r.Session.ID && !f.begun.After(now)
		if mayBe && proposes(path, plan) {
			return f.meta.ID
		}
	}
	return ""
}

// proposes reports whether the agent proposed a plan in the rollout at path.
func proposes(path, plan string) bool {
	content, err := where.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	lines := jsonl.NewReader(content)
	for {
		line, err := lines.Next()
		if err != nil {
			return false
		}
		if !bytes.Contains(line.Data, []byte(`"Plan"`)) && !bytes.Contains(line.Data, []byte("<proposed_plan>")) {
			continue
		}
		record, _ := decode(line.Data)
		p := cmp.Or(record.Payload.Item, &record.Payload)
		proposed := p.Text
		if p.Role == "assistant" || p.Type == "AgentMessage" {
			proposed, _ = text.Tagged(p.content(), "proposed_plan")
		}
		if plan != "" && strings.TrimSpace(proposed) == plan {
			return true
		}
	}
}

// refine marks the prompts with which a front end starts a fresh thread on a plan.
func refine(e *spec.HookEvent, in spec.HookInput) {
	e.ApprovesPlan = strings.HasPrefix(in.Prompt, planInFile) || strings.HasPrefix(in.Prompt, planAfresh)
}
