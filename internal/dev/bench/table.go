package bench

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/text"
)

// String returns "N/Of", or a dash if nothing was counted.
func (t Tally) String() string {
	if t.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", t.N, t.Of)
}

// A row is a measure, and how to word it for a tool.
type row struct {
	name string
	cell func(Result) any
}

// Table returns the report as Markdown that also reads well on a terminal.
func (r Report) Table() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Scenarios of version %d, seed %d. Tokens are of %s.\n", r.Version, r.Plan.Seed, r.Tokenizer)
	if r.Plan.Scenarios > 0 {
		r.scores(&b, text.Count(r.Plan.Scenarios, "generated scenario"), generatedScores)
	}
	if r.Plan.Chains > 0 && r.Plan.Hops > 0 {
		r.chains(&b)
	}
	if r.Sessions > 0 {
		r.scores(&b, text.Count(r.Sessions, "labelled case"), sessionScores)
	}
	if r.NoBrief != nil {
		r.probes(&b)
	}
	for _, t := range r.Tools {
		if len(t.Errors) > 0 {
			fmt.Fprintf(&b, "\n%s failed in %s, which scored nothing. The first: %s\n",
				text.Line(t.Name), text.Count(len(t.Errors), "run"), text.Line(t.Errors[0]))
		}
	}
	return b.String()
}

// chains writes the table of constraints kept over hops.
func (r Report) chains(b *strings.Builder) {
	withState := r.hops("", func(t Result) []Tally { return t.Hops })
	without := r.hops(", no state", func(t Result) []Tally { return t.HopsNoState })
	chains := text.Count(r.Plan.Chains, "chain")
	title := fmt.Sprintf("Constraints kept over hops, in %s at %d tokens", chains, r.Plan.Focus)
	r.table(b, title, slices.Concat(withState, without))
}

// probes writes the table of the model's answers.
func (r Report) probes(b *strings.Builder) {
	var rows []row
	add := func(name string, cell func(*Probes) any) {
		rows = append(rows, row{name, func(t Result) any {
			if t.Probes == nil {
				return "-"
			}
			return cell(t.Probes)
		}})
	}
	add(fmt.Sprintf("facts (%s with no brief)", r.NoBrief.Facts), func(p *Probes) any { return p.Facts })
	add(fmt.Sprintf("next action (%s with no brief)", r.NoBrief.Actions), func(p *Probes) any { return p.Actions })
	add("unreadable replies", func(p *Probes) any { return p.Unreadable })
	r.table(b, fmt.Sprintf("Right answers of %s at %d tokens", text.Line(r.Model), r.Plan.Focus), rows)
}

func (r Report) hops(suffix string, of func(Result) []Tally) []row {
	var rows []row
	for n := 1; n <= r.Plan.Hops; n++ {
		if slices.Contains([]int{1, 2, 5, 10, r.Plan.Hops}, n) {
			rows = append(rows, row{text.Count(n, "hop") + suffix, func(t Result) any { return of(t)[n-1] }})
		}
	}
	return rows
}

// scores writes two tables for a set of cases: retention at each budget, and every measure at the focus.
func (r Report) scores(b *strings.Builder, cases string, of func(Result) []Score) {
	var rows []row
	for i, budget := range r.Plan.Budgets {
		retention := func(t Result) any { return fmt.Sprintf("%.3f", of(t)[i].Retention) }
		rows = append(rows, row{fmt.Sprint(budget, " tokens"), retention})
	}
	r.table(b, "Retention in "+cases, rows)

	rows = nil
	focus := slices.Index(r.Plan.Budgets, r.Plan.Focus)
	add := func(name string, cell func(Score) any) {
		if len(r.Tools) > 0 && cell(of(r.Tools[0])[focus]) != (Tally{}) {
			rows = append(rows, row{name, func(t Result) any { return cell(of(t)[focus]) }})
		}
	}
	add("goal terms kept", func(s Score) any { return s.Goal })
	add("constraints kept", func(s Score) any { return s.Constraints })
	add("edited files kept", func(s Score) any { return s.Files })
	add("failures kept", func(s Score) any { return s.Failures })
	add("next steps kept", func(s Score) any { return s.Next })
	add("lessons kept", func(s Score) any { return s.Lessons })
	add("retracted, shown as current ↓", func(s Score) any { return s.RetractedShown })
	add("stale passes flagged", func(s Score) any { return s.StaleFlagged })
	add("false alarms ↓", func(s Score) any { return s.FalseAlarms })
	add("results reported rightly", func(s Score) any { return s.ResultsRight })
	add("results reported wrongly ↓", func(s Score) any { return s.ResultsWrong })
	add("done effects carried", func(s Score) any { return s.EffectsDone })
	add("effects in doubt carried", func(s Score) any { return s.EffectsInDoubt })
	add("over budget ↓", func(s Score) any { return s.Over })
	add("mean tokens", func(s Score) any { return int(s.Tokens + 0.5) })
	add("mean ms", func(s Score) any { return int(s.Milliseconds + 0.5) })
	r.table(b, fmt.Sprintf("The same at %d tokens (↓: lower is better)", r.Plan.Focus), rows)
}

// table writes rows with a column for each tool.
func (r Report) table(b *strings.Builder, title string, rows []row) {
	cells := [][]string{{""}, {"---"}}
	for _, row := range rows {
		cells = append(cells, []string{row.name})
	}
	for _, t := range r.Tools {
		cells[0] = append(cells[0], strings.ReplaceAll(text.Line(t.Name), "|", `\|`))
		cells[1] = append(cells[1], "---")
		for i, row := range rows {
			cells[i+2] = append(cells[i+2], fmt.Sprint(row.cell(t)))
		}
	}
	widths := make([]int, len(cells[0]))
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	fmt.Fprintf(b, "\n%s\n\n", title)
	for _, line := range cells {
		for i, cell := range line {
			fmt.Fprintf(b, "| %-*s ", widths[i], cell)
		}
		b.WriteString("|\n")
	}
}
