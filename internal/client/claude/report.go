package claude

import (
	"cmp"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// subagentResult reads the result of the call that started a subagent or a workflow.
// From then on the step goes by the agent's id, under which later reports come.
func subagentResult(s *trail.Step, output string, failed bool, d details) {
	if strings.HasPrefix(output, "<tool_use_error>") {
		s.Outcome = trail.Rejected // it never started
		return
	}
	report, idInText := cutTrailer(output)
	if id := cmp.Or(d.AgentID, d.WorkflowID, idInText); id != "" {
		s.Key = backgroundKey(id)
	}
	if d.IsAsync || d.Status == "async_launched" || strings.HasPrefix(output, "Async agent launched") {
		s.Outcome, s.Text = trail.Running, cmp.Or(d.Summary, s.Text)
		return
	}
	if framed, ok := handedBack(report); ok {
		report = framed
	}
	finishSubagent(s, cmp.Or(d.Handback.Text, d.Content.text(), report), failed)
}

// cutTrailer parts a result's text from the lines on the agent's id and its usage,
// which the client puts after it.
func cutTrailer(output string) (report, id string) {
	report = "\n" + output
	start := strings.LastIndex(report, "\nagentId: ")
	if start < 0 {
		return text.WithoutTags(report, []string{"usage"}), ""
	}
	if words := strings.Fields(report[start:]); len(words) > 1 {
		id = words[1]
	}
	return strings.TrimPrefix(report[:start], "\n"), id
}

// handedBack returns the report from the frame that newer versions put around one:
// a line of warning, and then the report with each line indented.
func handedBack(framed string) (report string, ok bool) {
	if !strings.HasPrefix(framed, "[Subagent hand-back]") {
		return "", false
	}
	_, indented, _ := strings.Cut(framed, "\n")
	var b strings.Builder
	for line := range strings.Lines(indented) {
		b.WriteString(strings.TrimPrefix(line, "  "))
	}
	return b.String(), true
}

// handBack reads a message in which a subagent sends its report, and reports
// whether said is one.
func (r reader) handBack(said string) bool {
	rest := strings.TrimPrefix(said, "Another Claude session sent a message:\n")
	rest, isMessage := strings.CutPrefix(rest, `<agent-message from="`)
	if !isMessage {
		return false
	}
	sender, _, _ := strings.Cut(rest, `"`)
	_, body, _ := strings.Cut(rest, "\n")
	body, _, _ = strings.Cut(body, "\n</agent-message>")
	report, ok := handedBack(body)
	if !ok {
		return false
	}
	if r.Origin != nil {
		sender = cmp.Or(r.Origin.Sender, sender)
	}
	r.Update(backgroundKey(sender), func(s *trail.Step) { finishSubagent(s, report, false) })
	return true
}

// finishSubagent takes a report at its word, unless it is the client's message
// that the subagent could not work, which is also reported as "completed". An
// agent can end several times, and an ending with no report leaves the last one.
func finishSubagent(s *trail.Step, report string, failed bool) {
	if report != "" && !strings.HasPrefix(report, "This agent's report was delivered to you as a message") {
		s.Output = report
	}
	s.Outcome = trail.OK
	if failed || len(report) < 300 && (isLimit(report) || strings.HasPrefix(report, "API Error")) {
		s.Outcome = trail.Failed
	}
}

// unescape undoes the escaping of a report in a notification. Older versions did
// none, which shows if the report has an angle bracket.
func unescape(report string) string {
	if strings.ContainsAny(report, "<>") {
		return report
	}
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(report)
}
