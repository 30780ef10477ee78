package hooks

import (
	"reflect"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// decide works out the reply from the stored state of the session. It starts afresh each time,
// and writes only if a.writing is set. So does each of its steps.
func (a *call) decide(tx *txn.Tx) error {
	a.Reply = Reply{}
	a.briefDue = ""
	a.changed = false
	a.goesOn = false
	a.planned = nil
	if err := a.spotSubagent(tx); err != nil {
		return err
	}
	before, err := a.key().Load(tx)
	if err != nil {
		return err
	}
	a.state = before
	a.state.Shown = slices.Clone(before.Shown)
	a.state.Recalled = slices.Clone(before.Recalled)
	a.state.Warned = slices.Clone(before.Warned)
	a.state.Usage.Update(a.Usage)
	for _, step := range a.steps() {
		if err := step(tx); err != nil {
			return err
		}
	}
	if !reflect.DeepEqual(before, a.state) {
		a.changed = true
	}
	if !a.writing {
		return nil
	}
	if a.briefDue != "" && a.brief == nil { // it has only just become due, and is left to the next hook
		a.state.HasBrief, a.state.Lost = before.HasBrief && a.briefDue == OnCompacted, a.briefDue == OnCompacted
	}
	tx.Notes = nil // a remark that a task was started would only fill the hook's log
	return a.key().Save(tx, a.state)
}

// key names the session or the subagent that the event is about.
func (a *call) key() view.HookKey { return view.HookKeyOf(a.CallerSession(), a.Subagent) }

// steps returns what is to be done at the event, in order.
func (a *call) steps() []func(*txn.Tx) error {
	type list = []func(*txn.Tx) error
	switch {
	case a.Kind == OnBeforeTool:
		return list{a.guard}
	case a.Kind == OnAfterTool && a.Subagent != "":
		return list{a.briefSubagent, a.guard, a.recallFix}
	case a.Kind == OnSubagent:
		return list{a.briefSubagent}
	case a.Subagent != "", a.Kind == OnUsage:
		return nil
	case a.Kind == OnRequest:
		return list{a.noteLimit}
	case a.Kind == OnPrompt:
		return list{a.findThread, a.findPlanner, a.noticeShared, a.briefIfDue, a.giveLeftBrief, a.noteBrief,
			a.takeTask, a.tellNews, a.recallForPrompt, a.warnOfLimits, a.leaveLimit}
	case a.Kind == OnAfterTool:
		return list{a.findThread, a.noticeShared, a.briefIfDue, a.noteBrief, a.guard,
			a.tellNews, a.recallForPrompt, a.recallFix, a.warnOfLimits, a.leaveLimit}
	case a.Kind == OnCompacting:
		return list{a.noteCompaction}
	case a.Kind == OnStop && a.Ended:
		return list{a.findThread, a.leaveIfTakenBack, a.noteEnding}
	case a.Kind == OnStop:
		return list{a.findThread, a.leaveIfTakenBack, a.takeTask, a.askToRecord, a.noteLimit}
	}
	return list{a.noteClearing, a.start, a.noteBrief}
}

// tell adds to what the agent is told.
func (a *call) tell(text string) {
	if text != "" {
		a.Context = strings.TrimPrefix(a.Context+"\n"+text, "\n")
	}
}
