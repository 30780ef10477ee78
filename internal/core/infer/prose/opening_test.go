package prose_test

import (
	"testing"

	"github.com/baton/baton/internal/core/infer/prose"
)

func TestIntentOf(t *testing.T) {
	for want, openings := range map[prose.Intent][]string{
		prose.Greeting: {"hi", "Hello there!", "good morning", "test", "你好", "ok thanks"},
		prose.GoOn: {
			"continue", "Continue.", "  carry on\r\n", "please continue", "ok, keep going", "go on", "resume", "Proceed",
			"continue where we left off", "Let's pick up where we left off.", "pick it back up", "where were we?",
			"can you continue?", "continue, and never touch the CSV columns", "Continue from where you stopped",
			"finish it", "ok go", "I ran /clear, please continue", "pick up from where you were", "read the handoff and continue",
			"what's next?", "what were we working on?", "Sorry, I hit the limit. Continue.", "I'm back, keep going",
			"continue the previous task", "finish what you started", "weiter", "mach weiter", "продолжай", "继续", "続けて",
			"we crashed; go on", "go ahead and continue", "The tests are red. Carry on from where we left off",
		},
		prose.GoOnIfSuch: {
			"finish the export", "pick up the Duration task", "resume the migration", "back to the invoices",
			"continue with the invoices", "keep working on the importer", "continue fixing the tests",
			"Hi! Please carry on with the plan", "Proceed with installing Postgres", "Resume parsing is broken for PDFs",
			"continue button is broken on the checkout page", "resume upload should retry three times",
		},
		prose.NewWork: {
			"Add a --continue flag to the importer", "why does the loop continue after an error?",
			"The job should carry on after a timeout", "fix the rounding", "hi, fix the rounding", "test the parser",
			"Continuous integration is red", "What is next_page used for?", "where are we parsing the dates?",
			"go on-call rotation: write the schedule", "Proceedings.md needs an index", "continue.go has a bug",
			"Make the downloader restart where it stopped", "Add a way to resume the previous session in our app",
			"Rename the field. If the tests pass, continue.", "Read the spec, then proceed",
			"Next steps: write a README", "Add bookmarks, so that the reader opens where you left off", "read the brief.go file",
		},
	} {
		for _, opening := range openings {
			if got, _ := prose.IntentOf(opening); got != want {
				t.Errorf("%q has the intent %d, want %d", opening, got, want)
			}
		}
	}
}
