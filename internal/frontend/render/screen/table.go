package screen

import "strings"

// A Cell is one of a table's.
type Cell struct {
	Text  string
	Style Style
	// Elastic says that it may be cut, to make the table fit.
	Elastic bool
}

const gap = 2 // columns between two cells

// Table returns rows in aligned columns. A column that is empty in every row takes no room.
func (s Screen) Table(rows [][]Cell) string {
	var widths []int
	var elastic []bool
	for _, row := range rows {
		for i := range row {
			if i == len(widths) {
				widths, elastic = append(widths, 0), append(elastic, false)
			}
			if row[i].Elastic {
				row[i].Text, elastic[i] = s.Line(row[i].Text), true
			}
			widths[i] = max(widths[i], Width(row[i].Text))
		}
	}
	s.shrink(widths, elastic)
	var b strings.Builder
	for _, row := range rows {
		b.WriteString(s.row(row, widths) + "\n")
	}
	return b.String()
}

// shrink narrows the widest elastic column, until all fit or none can give more.
func (s Screen) shrink(widths []int, elastic []bool) {
	const narrowest, widestInPipe = 8, 60
	total := -gap
	for i := range widths {
		if elastic[i] && s.Columns == 0 {
			widths[i] = min(widths[i], widestInPipe)
		}
		if widths[i] > 0 {
			total += widths[i] + gap
		}
	}
	for ; s.Columns > 0 && total > s.Columns; total-- {
		widest := -1
		for i := range widths {
			if elastic[i] && widths[i] > narrowest && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// row leaves out what is beyond the edge of a screen that is too narrow even so.
func (s Screen) row(cells []Cell, widths []int) string {
	var b strings.Builder
	written, at := 0, 0 // columns
	for i, cell := range cells {
		room := widths[i]
		if s.Columns > 0 {
			room = min(room, s.Columns-at)
		}
		if room > 0 && cell.Text != "" {
			shown := Cut(cell.Text, room)
			b.WriteString(strings.Repeat(" ", at-written) + s.Paint(cell.Style, shown))
			written = at + Width(shown)
		}
		if widths[i] > 0 {
			at += widths[i] + gap
		}
	}
	return b.String()
}
