package screen

import (
	"strings"
	"testing"
)

func rows() [][]Cell {
	return [][]Cell{
		{{Text: "a1", Style: Name}, {}, {Text: "a-rather-long-branch", Elastic: true}, {Text: "订单页面的第二页很慢，请找出原因", Elastic: true}},
		{{Text: "b22"}, {}, {Text: "main", Elastic: true}, {Text: "two\nlines \x1b[2J", Elastic: true}},
	}
}

func TestATableFitsAnyWidth(t *testing.T) {
	for columns := 1; columns < 80; columns++ {
		table := Screen{Columns: columns}.Table(rows())
		lines := strings.Split(strings.TrimSuffix(table, "\n"), "\n")
		if len(lines) != 2 || Width(lines[0]) > columns || Width(lines[1]) > columns || strings.Contains(table, "\x1b") {
			t.Errorf("in %d columns:\n%s", columns, table)
		}
	}
}

func TestColumnsLineUpWithColourOrWithout(t *testing.T) {
	plain, colored := Screen{Columns: 36}.Table(rows()), Screen{Columns: 36, Color: true}.Table(rows())
	if want := "a1   a-rather-long…  订单页面的第二…\nb22  main            two lines"; !strings.HasPrefix(plain, want) {
		t.Errorf("got:\n%s", plain)
	}
	if colored != strings.Replace(plain, "a1", "\x1b[36ma1\x1b[0m", 1) {
		t.Errorf("got %q", colored)
	}
}

func TestASecretIsHiddenBeforeItIsCut(t *testing.T) {
	s := Screen{Columns: 20, Mask: strings.NewReplacer("correct-horse-battery-staple", "***").Replace}
	if got := s.Table([][]Cell{{{Text: "use correct-horse-battery-staple", Elastic: true}}}); got != "use ***\n" {
		t.Errorf("got %q", got)
	}
}

func TestWrap(t *testing.T) {
	for line, want := range map[string]string{
		"short":                             "short",
		"page two is slow":                  "page two|is slow",
		"0123456789abc":                     "0123456789|abc",
		"page two is slow and so is page 3": "page two|is slow a…",
	} {
		if got := strings.Join(Wrap(line, 10, 2), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
