//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A block is a fenced block of the manual.
type block struct {
	page, text string
}

// An example says what becomes of one block: it is tried, or there is a reason why not.
// internal/dev/manual checks the commands and flags of the shell lines that are not.
type example struct {
	page, start string // they pick out one block
	try         func(s shop, text string)
	but         map[string]string // the lines that try is not given, by their start, and why
	why         string            // if there is no try
}

func (e example) is(b block) bool { return e.page == b.page && strings.HasPrefix(b.text, e.start) }

// quickExamples are all but those that need the JavaScript package.
var quickExamples = slices.Concat(handoffExamples, ledgerExamples, recallExamples, movingExamples, sharingExamples, settingsExamples, programExamples, untriedExamples)

// manualBlocks returns those of the README and of each page that is written by hand.
func manualBlocks(t *testing.T) (blocks []block) {
	pages, _ := filepath.Glob("../docs/*.md")
	for _, path := range append(pages, "../README.md") {
		page, fence, text := filepath.Base(path), "", ""
		if page == "commands.md" {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			switch bare := strings.TrimSpace(line); {
			case fence == "" && (strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")):
				fence, text = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))], ""
			case fence != "" && bare == fence:
				blocks, fence = append(blocks, block{page, text}), ""
			default:
				text += line
			}
		}
		if fence != "" {
			t.Errorf("%s ends within a block", page)
		}
	}
	return blocks
}

func TestTheManualHasNoExampleThatIsNotAccountedFor(t *testing.T) {
	for _, b := range manualBlocks(t) {
		if b.page == tutorialPage {
			continue // TestTheManualsTutorialPrintsWhatItShows runs them all
		}
		found := slices.DeleteFunc(slices.Concat(quickExamples, javascriptExamples), func(e example) bool { return !e.is(b) })
		if len(found) != 1 || (found[0].try == nil) == (found[0].why == "") {
			t.Errorf("this block of %s needs one example in e2e/manual_*_test.go, which tries it or says why not:\n%s", b.page, b.text)
		}
	}
}

func TestTheManualsExamplesRun(t *testing.T) { tryExamples(t, quickExamples) }

func tryExamples(t *testing.T, examples []example) {
	blocks := manualBlocks(t)
	for _, e := range examples {
		found := slices.DeleteFunc(slices.Clone(blocks), func(b block) bool { return !e.is(b) })
		if len(found) != 1 {
			t.Errorf("%d blocks of %s start with %q", len(found), e.page, e.start)
		} else if e.try != nil {
			t.Run(e.page+" "+e.start, func(t *testing.T) {
				t.Parallel()
				e.try(newShop(t), without(t, found[0].text, e.but))
			})
		}
	}
}

// without returns text less the one line that has each of the starts. A continued line counts as one.
func without(t *testing.T, text string, starts map[string]string) string {
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(text, "\\\n", "")))
	for start := range starts {
		before := len(lines)
		if lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) }); len(lines) != before-1 {
			t.Fatalf("%d lines start with %q", before-len(lines), start)
		}
	}
	return strings.Join(lines, "")
}
