package opencode

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// An entry is a message of version 2: the union of their types.
type entry struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Time struct {
		Created   int64 `json:"created"`
		Streamed  int64 `json:"streamed"`
		Completed int64 `json:"completed"`
	} `json:"time"`
	Metadata struct {
		// Source and Schedule say that a prompt is not a person's.
		Source   string `json:"source"`
		Schedule any    `json:"schedule"`
		// These are of the notice that a command in the background has ended.
		ShellID string `json:"shellID"`
		Exit    *int   `json:"exit"`
	} `json:"metadata"`
	Error failure `json:"error"`

	Text        string `json:"text"`
	Description string `json:"description"`
	Files       []struct {
		Name string `json:"name"`
		Mime string `json:"mime"`
	} `json:"files"`

	Content []content `json:"content"`
	Model   struct {
		ID string `json:"id"`
	} `json:"model"`
	Tokens tokens `json:"tokens"`
	Retry  struct {
		Error failure `json:"error"`
	} `json:"retry"`
	Snapshot struct {
		Files []string `json:"files"`
	} `json:"snapshot"`

	Status  string `json:"status"` // of a compaction, or of a command that the user ran
	Summary string `json:"summary"`
	ShellID string `json:"shellID"`
	Command string `json:"command"`
	Exit    *int   `json:"exit"`
	Output  struct {
		Output string `json:"output"`
	} `json:"output"`

	Outcome  string   `json:"outcome"`
	Location location `json:"location"`
}

// A failure is why a request or a tool call did not succeed.
type failure struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Status  int    `json:"status"`
}

// stop returns the step for a failure that ended a turn.
func (f failure) stop() trail.Step {
	if f.Type == "aborted" {
		return trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted}
	}
	stop := trail.Failure(f.Type+" "+strconv.Itoa(f.Status), cmp.Or(f.Message, f.Type))
	if strings.HasSuffix(f.Type, "-limit") { // of a plan, a budget or a rate
		stop.Outcome = trail.Limit
	}
	return stop
}

func (e entry) ended() bool {
	if e.Type == "assistant" {
		return e.Time.Completed != 0
	}
	return e.Status != "running"
}

func (e entry) advance(rec *trail.Recorder, over bool, done []string) []string {
	if e.Type == "location-switched" {
		moveTo(rec, e.Location.Directory)
	}
	if slices.Contains(done, e.ID) {
		return done
	}
	rec.ClockMilli(e.Time.Created)
	switch e.Type {
	case "user":
		e.prompt(rec, trail.Step{})
	case "synthetic":
		e.notice(rec)
	case "assistant":
		done = e.answer(rec, over, done)
	case "shell":
		e.commandByHand(rec)
	case "compaction":
		if e.Status == "completed" {
			rec.Compacted(summaryIn(e.Summary))
		}
	case "idle":
		e.idle(rec)
	}
	if e.ended() {
		done = append(done, e.ID)
	}
	return done
}

// prompt records a message in the user's role as a turn, if a person gave it.
func (e entry) prompt(rec *trail.Recorder, turn trail.Step) {
	if e.Metadata.Source == "goal" {
		e.goal(rec, turn)
		return
	}
	if e.Metadata.Source != "" || e.Metadata.Schedule != nil {
		rec.Injected(e.Text)
		return
	}
	said, quoted := unquoted(e.Text)
	// Only those quotes show that a session came from a command line.
	switch role := &rec.Session.Role; {
	case rec.Helper:
	case quoted && *role == trail.Interactive && rec.LastSeq() == 0:
		*role = trail.Headless
	case !quoted && *role == trail.Headless && strings.Contains(said, " "):
		*role = trail.Interactive
	}
	var attached []string
	for _, f := range e.Files {
		attached = append(attached, attachment(f.Name, f.Mime))
	}
	turn.Text = typed(said)
	turn.Attach(attached...)
	rec.Told(turn)
}

// goal records what the user gave to /goal, which the client wraps in words of its own.
func (e entry) goal(rec *trail.Recorder, turn trail.Step) {
	objective, _ := text.Tagged(e.Text, "untrusted_objective")
	turn.Text, turn.Goal = html.UnescapeString(objective), true
	rec.Told(turn)
}

// notice reads a message that the client or a plugin wrote.
func (e entry) notice(rec *trail.Recorder) {
	switch m := e.Metadata; {
	case m.Source == "goal" && e.Description != "": // its later reminders have no description
		e.goal(rec, trail.Step{})
	case m.Source == "shell":
		finishBackground(rec, m.ShellID, m.Exit, inside(e.Text, "shell"))
	case taskKey(e.Text) != "":
		rec.Update(taskKey(e.Text), func(s *trail.Step) { finishSubagent(s, e.Text) })
	default:
		rec.Injected(e.Text)
	}
}

// answer records the content that is ready of the agent's message, and adds to done what is final.
func (e entry) answer(rec *trail.Recorder, over bool, done []string) []string {
	request(rec, e.Model.ID, e.Tokens)
	e.retrying(rec)
	for i, c := range e.Content {
		key := e.ID + "/" + strconv.Itoa(i)
		if slices.Contains(done, key) {
			continue
		}
		// Text is streamed, and what follows it must not overtake it.
		streaming := e.Time.Streamed == 0 && (c.Text == "" || i+1 == len(e.Content))
		if c.Type == "text" && streaming && !over {
			break
		}
		if c.record(rec, key) {
			done = append(done, key)
		}
	}
	if e.ended() && e.Error.Type != "" {
		rec.Working()
		rec.ClockMilli(e.Time.Completed)
		rec.Add(e.Error.stop())
	}
	return done
}

// retrying records a limit for as long as the client waits for it to pass, which is when people give up on it.
func (e entry) retrying(rec *trail.Recorder) {
	stop := e.Retry.Error.stop()
	stop.Key = e.ID + "/retry"
	if stop.Outcome != trail.Limit || e.ended() || len(e.Content) > 0 {
		rec.Retract(stop.Key)
		return
	}
	if _, known := rec.Find(stop.Key); !known {
		rec.Add(stop)
	}
}

// commandByHand records a command that the user ran, as far as it has come.
func (e entry) commandByHand(rec *trail.Recorder) {
	if _, known := rec.Find(e.ShellID); !known {
		dir := workingFolder(rec)
		rec.Add(trail.Step{Kind: trail.Command, Key: e.ShellID, Text: e.Command, Dir: dir, Source: trail.ByHand})
	}
	if e.ended() {
		finishBackground(rec, e.ShellID, e.Exit, e.Output.Output)
	}
}

// idle records why the agent stopped early, unless its last message has told that.
func (e entry) idle(rec *trail.Recorder) {
	if rec.Last().Kind == trail.Stop {
		return
	}
	switch e.Outcome {
	case "interrupted":
		rec.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case "failed":
		rec.Add(e.Error.stop())
	}
}
