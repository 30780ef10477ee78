package harness

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

func write(v bridge.View) (bridge.Output, error) {
	out := bridge.Output{Files: map[string][]byte{}}
	var features []feature
	var others []bridge.Known
	for _, k := range v.Entries {
		if k.Kind != ledger.Check || !k.Status.Live() {
			others = append(others, k)
			continue
		}
		features = append(features, featureOf(k))
		markdown.LeaveDetails(k, &out.Left)
		out.Leave(len(k.Replaces)+len(k.Because), "links of checks")
	}
	others = markdown.Carried(bridge.View{Entries: others}, &out.Left)
	out.Entries = len(features) + len(others)
	out.Leave(len(v.Steps), "steps of sessions")

	if live := slices.DeleteFunc(slices.Clone(others), withdrawn); len(others) > 0 {
		progress := markdown.List("Progress", live)
		if past := slices.DeleteFunc(others, func(k bridge.Known) bool { return !withdrawn(k) }); len(past) > 0 {
			progress = append(append(progress, '\n'), markdown.List("No longer in force", past)...)
		}
		out.Files[progressFile] = progress
	}
	if len(features) == 0 { // with any list there, the harness does not make its own
		return out, nil
	}
	data, err := json.Marshal(features, jsontext.WithIndent("  "))
	out.Files[listFile] = append(data, '\n')
	return out, err
}

func withdrawn(k bridge.Known) bool { return !k.Status.Live() }

func featureOf(k bridge.Known) feature {
	f := feature{
		Category: "functional", Description: text.Plain(k.Entry.Text), Passes: new(k.Standing == ledger.Verified),
		Baton: extra{Tags: markdown.Tags(k), Why: text.Plain(k.Entry.Why), Command: text.Plain(k.Entry.Command), On: k.Entry.On},
	}
	if steps, ok := strings.CutPrefix(f.Baton.Why, stepsLead+"\n- "); ok && bulleted(stepsLead, strings.Split(steps, "\n- ")) == f.Baton.Why {
		f.Steps, f.Baton.Why = strings.Split(steps, "\n- "), ""
	}
	if f.Baton.Command != "" {
		f.Steps = append(f.Steps, runStep(f.Baton.Command))
	}
	return f
}
