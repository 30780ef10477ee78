package antigravity

import (
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// result records a step that answers a call.
func (s step) result(rec *trail.Recorder) {
	content := withoutTimes(s.Content)
	exit, output := exitOf(content)
	if s.Exit != nil {
		exit = max(*s.Exit, trail.ExitUnknown)
	}
	failed := s.Type == "ERROR_MESSAGE" || s.Status == "ERROR"
	if !isResult(rec, *s.Index) {
		s.keepEarly(rec, exit, failed)
		return
	}
	call, found := rec.Find(key(rec, *s.Index))
	if !found || call.Outcome != "" && call.Outcome != trail.Running {
		return
	}
	_, task, inBackground := strings.Cut(content, "background task with task id: ")
	rec.Update(call.Key, func(call *trail.Step) {
		switch isCommand := call.Kind == trail.Command; {
		case isCommand && s.Status == "RUNNING":
			call.Finish(trail.ExitRunning, "")
			if inBackground {
				call.Key, _, _ = strings.Cut(task, "\n")
			}
		case isCommand && exit != trail.ExitUnknown:
			call.Finish(exit, output)
		case isCommand && s.Type == "ERROR_MESSAGE":
			call.Outcome = trail.Rejected // the client did not start it
		case isCommand:
			call.Outcome = trail.Unknown
		case failed:
			call.Conclude(trail.Failed, content)
		case s.Status == "DONE":
			call.Conclude(trail.OK, content)
			if call.Kind == trail.Edit {
				call.Files[0].Created = strings.HasPrefix(content, "Created file")
			}
		}
	})
}

// noteEarly and an index hold how a call ended whose result was written before it, as a quick one's may be.
// A note can have no free text, so the output is lost.
const noteEarly = "early "

func (s step) keepEarly(rec *trail.Recorder, exit int, failed bool) {
	if s.Status != "DONE" && !failed {
		return
	}
	if failed && exit == trail.ExitUnknown {
		exit = 1
	}
	rec.Note(noteEarly+strconv.Itoa(*s.Index), strconv.Itoa(exit))
}

// finishEarly gives the call that was just recorded the result with an index, if that has come.
func finishEarly(rec *trail.Recorder, index int) {
	exit, err := strconv.Atoi(rec.Cursor.Notes[noteEarly+strconv.Itoa(index)])
	if err != nil {
		return
	}
	rec.Update(key(rec, index), func(call *trail.Step) {
		switch {
		case call.Kind == trail.Command && exit == trail.ExitUnknown:
			call.Outcome = trail.Unknown
		case call.Kind == trail.Command:
			call.Finish(exit, "")
		case exit > 0:
			call.Conclude(trail.Failed, "")
		default:
			call.Conclude(trail.OK, "")
		}
	})
}

// forgetEarly drops the results that waited for the answer that has now been read.
func forgetEarly(rec *trail.Recorder) {
	for name := range rec.Cursor.Notes {
		if strings.HasPrefix(name, noteEarly) {
			delete(rec.Cursor.Notes, name)
		}
	}
}

var ending = pattern.Lazy(`^\s*(?:The c|C)ommand ` +
	`(?:completed successfully|(?:failed with exit|exited with) code:? (\d+))` +
	`\.?\s*(?:Output:|Stdout:|Command output:)?\s*`)

// exitOf reads the line with which the result of a command begins.
func exitOf(result string) (exit int, output string) {
	m := ending().FindStringSubmatch(result)
	if m == nil {
		return trail.ExitUnknown, result
	}
	exit, _ = strconv.Atoi(m[1]) // none is 0
	return exit, result[len(m[0]):]
}
