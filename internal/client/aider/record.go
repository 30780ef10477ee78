package aider

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// byAider is the source of what the program does with the model's answer.
const byAider = "done by Aider"

// started returns the time, in this machine's zone, of a line that opens a chat.
func started(line string) (time.Time, bool) {
	stamp, ok := strings.CutPrefix(line, chatMark)
	if !ok {
		return time.Time{}, false
	}
	t, err := time.ParseInLocation(time.DateTime, strings.TrimSpace(stamp), time.Local)
	return t, err == nil
}

// Read records what one of the records of [format.Split] says.
func (format) Read(rec *trail.Recorder, data []byte) (whole bool) {
	record := string(data)
	if said, ok := strings.CutPrefix(record, userMark); ok {
		user(rec, said)
	} else if said, ok := strings.CutPrefix(record, toolMark); ok {
		program(rec, said)
	} else if strings.HasPrefix(record, chatMark) {
		header(rec.Session, record)
	} else if last(rec).Outcome != trail.Interrupted { // what had arrived is written after the interruption
		rec.Add(trail.Step{Kind: trail.Reply, Text: noise().ReplaceAllString(record, "")})
	}
	return true
}

// noise matches the model's reasoning, and its edits with the line that names their file.
var noise = pattern.Lazy("(?s)<thinking-content-\\w+>.*?</thinking-content-\\w+>|" +
	"(?m:^[^\\s`]+\\n)?(?m:^```+\\w*\\n)(?:[^\\s`]+\\n)?<{5,9} SEARCH.*?>{5,9} REPLACE\\n```+\\n?")

func last(rec *trail.Recorder) trail.Step {
	if steps := rec.Steps(); len(steps) > 0 {
		return steps[len(steps)-1]
	}
	return trail.Step{}
}

// header names a chat, which has no id, by its file and its start.
func header(s *trail.Session, record string) {
	first, banner, _ := strings.Cut(record, "\n")
	start, _ := started(first)
	s.ID = fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.Path+"\n"+first)))
	s.First = start.UTC()
	if filepath.Base(s.Path) == fileName {
		s.Dir = filepath.Dir(s.Path)
	}
	for _, label := range []string{"> Model: ", "> Main model: "} {
		if _, rest, ok := strings.Cut(banner, label); ok {
			s.Model, _, _ = strings.Cut(text.Line(rest), " ")
		}
	}
}

func user(rec *trail.Recorder, said string) {
	if command, ok := strings.CutPrefix(said, "!"); ok {
		said = "/run " + command
	}
	name, rest := said, ""
	if i := strings.IndexAny(said, " \n"); i >= 0 {
		name, rest = said[:i], said[i+1:]
	}
	switch name {
	case "/run", "/test":
		ran(rec, rest, trail.ByHand)
	case "/git":
		ran(rec, "git "+rest, trail.ByHand)
	case "/ask", "/code", "/architect", "/context": // the program then writes the rest again
		rec.Add(trail.Step{Kind: trail.Turn, Text: rest})
	default:
		// Any other command works the program. A path is no command.
		isCommand := strings.LastIndexByte(name, '/') == 0
		if isCommand || said == "<blank>" || fromProgram(rec, said) {
			return
		}
		before := last(rec)
		repeated := before.Kind == trail.Turn && before.Text == trail.Stored(trail.Step{Text: said}).Text
		if !repeated {
			rec.Add(trail.Step{Kind: trail.Turn, Text: said})
		}
	}
}

// fromProgram reports whether Aider wrote a message that it logs as the user's: a linter's
// errors, its manual for /help, or the architect's answer as it goes to the editing model.
func fromProgram(rec *trail.Recorder, said string) bool {
	if strings.HasPrefix(said, "# Fix any errors below, if possible.") ||
		strings.HasPrefix(said, "# Question: ") && strings.Contains(said, "\n# Relevant docs:") {
		return true
	}
	answer := last(rec)
	if answer.Kind != trail.Reply {
		return false
	}
	again := trail.Stored(trail.Step{Kind: trail.Reply, Text: noise().ReplaceAllString(said, "")})
	return text.Line(again.Text) == text.Line(answer.Text)
}

func ran(rec *trail.Recorder, command, source string) {
	rec.Add(trail.Step{
		Kind: trail.Command, Text: command, Dir: rec.Session.Dir, Source: source, Outcome: trail.Unknown,
	})
}

var (
	commit   = pattern.Lazy(`^Commit ([0-9a-f]{7,40}) (.+)`)
	apiError = pattern.Lazy(`^(litellm\.\w+|\w*(RateLimit|API|Authentication|BadRequest)\w*Error): |` +
		`^Model \S+ has hit a token limit`)
)

// program reads a message of Aider's own.
func program(rec *trail.Recorder, said string) {
	s := trail.Step{Dir: rec.Session.Dir, Source: byAider, Outcome: trail.OK}
	if path, ok := strings.CutPrefix(said, "Applied edit to "); ok {
		s.Kind = trail.Edit
		s.Files = []shell.Change{{Path: shell.Join(s.Dir, strings.ReplaceAll(path, `\`, "/"))}}
		rec.Add(s)
		return
	}
	if command, ok := strings.CutPrefix(said, "Running "); ok {
		ran(rec, command, byAider)
		return
	}
	if m := commit().FindStringSubmatch(said); m != nil {
		s.Kind, s.Text = trail.Command, "git commit"
		s.Output = "[aider " + m[1] + "] " + m[2]
		rec.Add(s)
		return
	}
	switch before := last(rec); {
	case apiError().MatchString(said):
		// It is written again for each retry.
		if stop := trail.Failure("", said); before.Kind != trail.Stop || before.Outcome != stop.Outcome {
			rec.Add(stop)
		}
	case strings.HasPrefix(said, "^C") && before.Kind == trail.Turn:
		rec.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	}
}
