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
		markdown.LeaveDetails(k, &out.Omitted)
		out.Omit(len(k.Replaces)+len(k.Because), "links of checks")
	}
	others = markdown.Carried(bridge.View{Entries: others}, &out.Omitted)
	out.Entries = len(features) + len(others)
	out.Omit(len(v.Steps), "steps of sessions")

	if len(others) > 0 {
		out.Files[progressFile] = progressNotes(others)
	}
	if len(features) == 0 { // with any list there, the harness does not make its own
		return out, nil
	}
	data, err := json.Marshal(features, jsontext.WithIndent("  "))
	out.Files[listFile] = append(data, '\n')
	return out, err
}

// progressNotes lists the entries that are in force, and then any that are not.
func progressNotes(entries []bridge.Known) []byte {
	var live, withdrawn []bridge.Known
	for _, k := range entries {
		if k.Status.Live() {
			live = append(live, k)
		} else {
			withdrawn = append(withdrawn, k)
		}
	}
	page := markdown.List("Progress", live)
	if len(withdrawn) == 0 {
		return page
	}
	return slices.Concat(page, []byte("\n"), markdown.List("No longer in force", withdrawn))
}

func featureOf(k bridge.Known) feature {
	f := feature{
		Category:    "functional",
		Description: text.Plain(k.Entry.Text),
		Passes:      new(k.Standing == ledger.Verified),
		Baton: extra{
			Tags:    markdown.Tags(k),
			Why:     text.Plain(k.Entry.Why),
			Command: text.Plain(k.Entry.Command),
			On:      k.Entry.On,
		},
	}
	// Steps that an import made into the check's reason become steps again.
	steps := strings.Split(strings.TrimPrefix(f.Baton.Why, stepsLead+"\n- "), "\n- ")
	if f.Baton.Why != "" && bulleted(stepsLead, steps) == f.Baton.Why {
		f.Steps = steps
		f.Baton.Why = ""
	}
	if f.Baton.Command != "" {
		f.Steps = append(f.Steps, runStep(f.Baton.Command))
	}
	return f
}
