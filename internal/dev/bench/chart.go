package bench

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/baton/baton/internal/core/text"
)

// The chart's measures, in pixels.
const (
	panelWidth, panelHeight = 320, 260
	marginLeft, marginTop   = 70, 70
	legendWidth, legendStep = 210, 24
)

// A panel is the chart of one set of cases.
type panel struct {
	title  string
	scores func(Result) []Score
}

func generatedScores(t Result) []Score { return t.Generated }
func sessionScores(t Result) []Score   { return t.Sessions }

// panels returns one for each set of cases that was measured.
func (r Report) panels() []panel {
	var panels []panel
	if r.Plan.Scenarios > 0 {
		panels = append(panels, panel{text.Count(r.Plan.Scenarios, "generated scenario"), generatedScores})
	}
	if r.Sessions > 0 {
		panels = append(panels, panel{text.Count(r.Sessions, "labelled case"), sessionScores})
	}
	return panels
}

// SVG returns a chart of retention against budget, with a panel for each set of
// cases. Lines differ in colour, dashes and markers.
func (r Report) SVG() string {
	panels := r.panels()
	legend := len(panels)*(marginLeft+panelWidth) + 30
	width := legend + legendWidth
	height := marginTop + max(panelHeight+60, len(r.Tools)*legendStep)

	var b strings.Builder
	const title = "Share of facts kept, by token budget"
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`role="img" aria-labelledby="title desc" font-family="sans-serif" font-size="13">`+"\n", width, height)
	fmt.Fprintf(&b, "<title id=\"title\">%s</title>\n<desc id=\"desc\">%s</desc>\n", title, escape(r.describe(panels)))
	fmt.Fprintf(&b, `<rect width="%d" height="%d" fill="#fff"/>`+"\n", width, height)
	fmt.Fprintf(&b, `<text x="%d" y="26" font-size="17" font-weight="bold">%s</text>`+"\n", marginLeft, title)
	for i, p := range panels {
		r.panel(&b, p, float64(marginLeft+i*(marginLeft+panelWidth)))
	}
	for i, t := range r.Tools {
		x, y := float64(legend), float64(marginTop+i*legendStep)
		series(&b, i, [][2]float64{{x, y}, {x + 56, y}}, [][2]float64{{x + 28, y}})
		fmt.Fprintf(&b, `<text x="%g" y="%g">%s</text>`+"\n", x+64, y+4, escape(text.Head(t.Name, 18)))
	}
	return b.String() + "</svg>\n"
}

func escape(s string) string { return html.EscapeString(text.Line(s)) }

// describe gives the chart's values in words.
func (r Report) describe(panels []panel) string {
	var b strings.Builder
	for _, p := range panels {
		fmt.Fprintf(&b, "Retention in %s, at %s tokens. ", p.title, strings.Trim(fmt.Sprint(r.Plan.Budgets), "[]"))
		for _, t := range r.Tools {
			b.WriteString(t.Name + ":")
			for _, s := range p.scores(t) {
				fmt.Fprintf(&b, " %.2f", s.Retention)
			}
			b.WriteString(". ")
		}
	}
	return b.String()
}

func (r Report) panel(b *strings.Builder, p panel, left float64) {
	budgets := r.Plan.Budgets
	low, high := math.Log(float64(budgets[0])), math.Log(float64(budgets[len(budgets)-1]))
	x := func(budget int) float64 {
		if high == low {
			return left + panelWidth/2
		}
		return left + 12 + (panelWidth-24)*(math.Log(float64(budget))-low)/(high-low)
	}
	y := func(share float64) float64 { return marginTop + panelHeight*(1-share) }
	label := func(x, y float64, anchor, s string) {
		fmt.Fprintf(b, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, escape(s))
	}
	label(left+panelWidth/2, marginTop-16, "middle", p.title)
	for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
		fmt.Fprintf(b, `<path d="M%g %gh%d" stroke="#ccc"/>`+"\n", left, y(share), panelWidth)
		label(left-6, y(share)+4, "end", fmt.Sprintf("%.2f", share))
	}
	for _, budget := range budgets {
		label(x(budget), y(0)+20, "middle", fmt.Sprint(budget))
	}
	label(left+panelWidth/2, y(0)+44, "middle", "Budget in tokens (log scale)")
	fmt.Fprintf(b, `<text transform="translate(%g %g) rotate(-90)" text-anchor="middle">Retention</text>`+"\n",
		left-44, y(0.5))
	for i, t := range r.Tools {
		var points [][2]float64
		for _, s := range p.scores(t) {
			points = append(points, [2]float64{x(s.Budget), y(s.Retention)})
		}
		series(b, i, points, points)
	}
}

// series draws the nth tool's line. There are six dashes and five markers, so
// thirty tools can be told apart without colour.
func series(b *strings.Builder, n int, line, marks [][2]float64) {
	colours := []string{"#0060a8", "#b84a00", "#007a58", "#9c3d7c", "#333333", "#7a6400", "#5b4bc4"}
	dashes := []string{"none", "8 4", "2 3", "10 3 2 3", "4 4", "14 4"}
	markers := []string{
		"m-4 -4h8v8h-8z",                     // square
		"m0 -5l5 9h-10z",                     // triangle
		"m0 -6l5 6l-5 6l-5 -6z",              // diamond
		"m0 5l5 -9h-10z",                     // inverted triangle
		"m-2 -5h4v3h3v4h-3v3h-4v-3h-3v-4h3z", // cross
	}
	colour := colours[n%len(colours)]
	var points []string
	for _, p := range line {
		points = append(points, fmt.Sprintf("%.1f %.1f", p[0], p[1]))
	}
	fmt.Fprintf(b, `<path d="M%s" fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"/>`+"\n",
		strings.Join(points, "L"), colour, dashes[n%len(dashes)])
	for _, p := range marks {
		fmt.Fprintf(b, `<path d="M%.1f %.1f%s" fill="%s"/>`+"\n", p[0], p[1], markers[n%len(markers)], colour)
	}
}
