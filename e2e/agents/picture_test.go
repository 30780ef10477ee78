//go:build agents

package agents

import (
	"flag"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"testing"
)

var picturePath = flag.String("picture", "", "draw the README's handoff into this SVG `file`")

// A frame is a screen as a test saw it, with a caption.
type frame struct{ caption, screen string }

// linesOf returns the lines of a screen from the first that has one text to the next that has another.
// Blank lines, rules and a side panel are left out, and long ones are cut.
func linesOf(screen, from, to string) string {
	const columns = 104
	var kept []string
	for line := range strings.Lines(screen) {
		line, _, _ = strings.Cut(line, "│")
		line = strings.ReplaceAll(line, "⎿", "└") // which more fonts have
		if len(kept) == 0 && !strings.Contains(line, from) || strings.Trim(line, " ─\n") == "" {
			continue
		}
		cells := []rune(strings.TrimRight(line, " \n"))
		if len(cells) > columns {
			cells = append(cells[:columns-1], '…')
		}
		kept = append(kept, string(cells))
		if strings.Contains(line, to) {
			break
		}
	}
	return strings.Join(kept, "\n")
}

// drawPicture writes frames one below the other, if the flag asks for that.
func drawPicture(t *testing.T, frames ...frame) {
	if *picturePath == "" {
		return
	}
	const width, lineHeight, margin = 860, 18, 20
	var body strings.Builder
	y := 0
	for _, f := range frames {
		lines := slices.Insert(strings.Split(f.screen, "\n"), 0, f.caption, "")
		height := len(lines)*lineHeight + margin
		fmt.Fprintf(&body, `<rect y="%d" width="%d" height="%d" rx="8" fill="#14161f"/>`+"\n", y, width, height)
		for i, line := range lines {
			color := "#d5d8e3"
			if i == 0 {
				color = "#5fd39a"
			} else if strings.HasPrefix(line, "baton:") {
				color = "#f2b955"
			}
			const text = `<text x="%d" y="%d" fill="%s" xml:space="preserve">%s</text>` + "\n"
			fmt.Fprintf(&body, text, margin, y+(i+1)*lineHeight+margin/4, color, html.EscapeString(line))
		}
		y += height + margin/2
	}
	const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-size="13" ` +
		`font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace">` + "\n%s</svg>\n"
	if err := os.WriteFile(*picturePath, fmt.Appendf(nil, svg, width, y, &body), 0o644); err != nil {
		t.Fatal(err)
	}
}
