package brief_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

// BenchmarkFromSteps times all that lies between a session's steps and its brief.
func BenchmarkFromSteps(b *testing.B) {
	commands := trailtest.New().User("Make /orders fast")
	for i := range 500 {
		commands.Run(fmt.Sprint("go test ./orders -run Case", i), 0, "ok")
	}
	talk := trailtest.New()
	for i := range 1000 {
		talk.User(fmt.Sprintf("The report for region%d is off by a cent, please find out why. Leave the export as it is.", i))
		talk.Note(fmt.Sprintf("`sumRegion%d` rounds each line, because the column is a float. Let me fix that.", i))
		talk.Edit(fmt.Sprintf("report/region%d.go", i)).Run("go test ./report", 0, "ok")
		talk.Answer(fmt.Sprintf("Fixed in `region%d.go`:\n- It now rounds once.\n- The export is unchanged.\n\nAll tests pass.", i))
	}
	for name, session := range map[string]*trailtest.Session{"500 commands": commands, "5000 steps": talk} {
		steps := session.Steps()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				in := input()
				in.Trail = infer.From(steps, trailtest.Root)
				brief.Write(in)
			}
		})
	}
}
