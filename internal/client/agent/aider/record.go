package aider

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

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

// Read records what one of the records of [Format.Split] says.
func (Format) Read(rec *trail.Recorder, data []byte) (whole bool) {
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
var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)<thinking-content-\\w+>.*?</thinking-content-\\w+>|" +
		"(?m:^[^\\s`]+\\n)?(?m:^```+\\w*\\n)(?:[^\\s`]+\\n)?<{5,9} SEARCH.*?>{5,9} REPLACE\\n```+\\n?")
})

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
	s.ID, s.First = fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.Path+"\n"+first))), start.UTC()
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
		if isCommand := strings.LastIndexByte(name, '/') == 0; !isCommand && said != "<blank>" {
			if again := last(rec); again.Kind != trail.Turn || again.Text != trail.Stored(trail.Step{Text: said}).Text {
				rec.Add(trail.Step{Kind: trail.Turn, Text: said})
			}
		}
	}
}

func ran(rec *trail.Recorder, command, source string) {
	rec.Add(trail.Step{Kind: trail.Command, Text: command, Dir: rec.Session.Dir, Source: source, Outcome: trail.Unknown})
}

var (
	commit   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Commit ([0-9a-f]{7,40}) (.+)`) })
	apiError = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(litellm\.\w+|\w*(RateLimit|API|Authentication|BadRequest)\w*Error): |^Model \S+ has hit a token limit`)
	})
)

// program reads a message of Aider's own.
func program(rec *trail.Recorder, said string) {
	dir := rec.Session.Dir
	if path, ok := strings.CutPrefix(said, "Applied edit to "); ok {
		path = shell.Join(dir, strings.ReplaceAll(path, `\`, "/"))
		rec.Add(trail.Step{Kind: trail.Edit, Dir: dir, Files: []shell.Change{{Path: path}}, Source: byAider, Outcome: trail.OK})
	} else if command, ok := strings.CutPrefix(said, "Running "); ok {
		ran(rec, command, byAider)
	} else if m := commit().FindStringSubmatch(said); m != nil {
		rec.Add(trail.Step{Kind: trail.Command, Text: "git commit", Dir: dir, Output: "[aider " + m[1] + "] " + m[2], Source: byAider, Outcome: trail.OK})
	} else if stop := trail.Failure("", said); apiError().MatchString(said) {
		// It is written again for each retry.
		if before := last(rec); before.Kind != trail.Stop || before.Outcome != stop.Outcome {
			rec.Add(stop)
		}
	} else if strings.HasPrefix(said, "^C") && last(rec).Kind == trail.Turn {
		rec.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	}
}
