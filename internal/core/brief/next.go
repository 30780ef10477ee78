package brief

import (
	"fmt"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
)

// nextSection says what to do first: the recorded next step, or else what the trail suggests.
func (w writer) nextSection() []*page.Item {
	if w.Audience == Fresh { // it is not told to continue anything, but the project may have a next step
		return w.entryItems(ledger.Next)
	}
	next := w.Trail.Next
	items := w.entryItems(ledger.Next)
	switch {
	case next.Kind == infer.AwaitAnswer:
		return append(items, question("Waiting on the user. The agent asked: ", w.Trail.Waiting))
	case len(items) > 0:
		return items
	case w.Leg != nil:
		return []*page.Item{page.Fixed("Make one more of the checks pass.")}
	case w.onlyShared():
		return nil
	case next.Kind == infer.FinishRequest:
		return []*page.Item{finishRequest(next)}
	case w.Audience == Resumed && next.Kind != infer.ConfirmResuming && next.Kind != infer.FollowList:
		return nil
	}
	return []*page.Item{page.Fixed(w.inferredNext(next))}
}

// unanswered lists the latest questions that the agent asked without waiting.
func (w writer) unanswered() []*page.Item {
	if w.Audience == Fresh {
		return nil
	}
	const most = 3
	var items []*page.Item
	for _, q := range w.Trail.Unanswered[max(0, len(w.Trail.Unanswered)-most):] {
		items = append(items, question("Not answered yet. The agent asked the user, and went on: ", q))
	}
	return items
}

// question says what the agent asked, with as much of the choices as there is room for.
func question(lead string, q infer.Question) *page.Item {
	line := func(asked string, n int) string {
		return lead + quote.Text(text.Ends(asked, n))
	}
	if q.Described == "" {
		return page.Fixed(line(q.Text, 400))
	}
	return page.NewItem("",
		page.At(page.Always, line(q.Text, 400)),
		page.At(page.Essential, line(q.Text, 1600)),
		page.At(page.Useful, line(q.Described, 3200)),
	)
}

func finishRequest(next infer.Next) *page.Item {
	line := "Inferred: finish the open request."
	if next.Exchange.Request.Text == "" {
		line = "Inferred: finish the turn that was under way."
	}
	forms := []page.Form{page.At(page.Always, line)}
	if next.Pending != nil {
		running := quote.Code(shell.WithoutOutput(next.Pending.Text), 160)
		line += " First get the result of " + running + ", which was still running."
		forms = append(forms, page.At(page.Essential, line))
	}
	if next.Text != "" {
		line += " The agent's list goes on with " + quote.Text(text.Head(next.Text, 200)) + "."
		forms = append(forms, page.At(page.Essential, line))
	}
	if next.Recheck != nil {
		line += " The last edits still need a run of " + quote.Code(shell.WithoutOutput(next.Recheck.Line), 160) + "."
		forms = append(forms, page.At(page.Essential, line))
	}
	return page.NewItem("", forms...)
}

func (w writer) inferredNext(next infer.Next) string {
	switch {
	case next.Kind == infer.ConfirmResuming:
		return "Inferred: ask the user before you take up the interrupted request."
	case next.Kind == infer.FollowList:
		return "Inferred: no request is open, but the agent's list goes " +
			"on with " + quote.Text(text.Head(next.Text, 200))
	case w.has(ledger.Todo):
		return "Inferred: no request is open; see To do."
	case next.Kind == infer.ReportFailure:
		check := quote.Code(next.Text, 100)
		return "Inferred: no request is open, but " + check + " last failed. Ask the user what comes next."
	case next.Kind == infer.ConfirmStopped:
		return fmt.Sprintf("Inferred: request %d was cut short. Ask the user whether to finish it.", next.Exchange.N)
	case next.Kind == infer.AskUser:
		return "Inferred: the last request was answered. Ask the user what comes next."
	case len(w.Trail.Imported) > 0:
		return "Inferred: go on from the imported summary."
	case w.Trail.Opening != nil:
		return "Inferred: go on from the client's summary."
	}
	return "None is recorded."
}
