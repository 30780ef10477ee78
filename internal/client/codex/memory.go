package codex

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/notes"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/sys/userdirs"
)

// memory is the client's memories, which are of all projects together. Its first pipeline merges what it learns
// into a handbook of task groups. Its second keeps only a summary of each thread. Both also write
// a profile of the user, which does not say where each line comes from, and so is not read.
type memory struct{}

const handbook = "MEMORY.md"

func (memory) Files(env userdirs.Env, _ []string) []notes.File {
	top := home.Path(env)
	files := notes.List(top, filepath.Join(top, "memories_v2", "rollout_summaries"))
	if f, ok := notes.Stat(top, filepath.Join(top, "memories", handbook)); ok {
		files = append(files, f)
	}
	return files
}

func (memory) Read(f notes.File, roots []string) (memories []notes.Memory, err error) {
	content, err := notes.Load(f.Path)
	if err != nil {
		return nil, err
	}
	if filepath.Base(f.Path) != handbook {
		return threadSummary(content, f.Modified, roots), nil
	}
	sections := notes.Parse(content).Sections
	for len(sections) > 0 {
		end := 1
		for end < len(sections) && sections[end].Level > 1 && !isGroup(sections[end]) {
			end++
		}
		memories = append(memories, taskGroup(sections[:end], f.Modified, roots)...)
		sections = sections[end:]
	}
	return memories, nil
}

// threadSummary reads a summary, before which the client itself writes where and when the thread ran.
func threadSummary(content string, modified time.Time, roots []string) (memories []notes.Memory) {
	header, body, _ := strings.Cut(strings.TrimSpace(content), "\n\n")
	if !notes.InProject(notes.Field(header, "cwd"), roots) {
		return nil
	}
	at := notes.Time(notes.Field(header, "updated_at"), modified)
	for _, section := range notes.Parse(body).Sections {
		memories = append(memories, notes.Claims("", section, at)...)
	}
	return memories
}

var (
	appliesTo   = pattern.Lazy(`(?m)^applies_to:\s*cwd=(.*?)(?:[;,]\s*reuse_rule=|$)`)
	listJoint   = pattern.Lazy(`[,;|()]| (?:and|or|plus|with) `)
	taskHeading = pattern.Lazy(`^Task (\d+)\b`)
	taskMark    = pattern.Lazy(`\[Tasks? (\d+)\]`)
	threadDir   = pattern.Lazy(`\bcwd=(.*?)(?:, \w+=|\)?$)`)
	threadTime  = pattern.Lazy(`\bupdated_at=([\w:+.-]+)`)
)

func isGroup(s outline.Section) bool { return strings.HasPrefix(s.Heading(), "Task Group:") }

// A backing says where the threads behind a task ran, and when the last one did.
type backing struct {
	here, elsewhere bool
	at              time.Time
}

// taskGroup reads one group of the handbook: its scope, the tasks that list its threads, and then
// claims, which are marked with the tasks that they come from. A model wrote all of that, so a claim
// counts only if both the scope and its threads are of this project alone.
func taskGroup(sections []outline.Section, modified time.Time, roots []string) (memories []notes.Memory) {
	scope := appliesTo().FindStringSubmatch(outline.Join(sections[0].Blocks))
	if !isGroup(sections[0]) || scope == nil || !namesOnly(scope[1], roots) {
		return nil
	}
	name := strings.TrimSpace(strings.TrimPrefix(sections[0].Heading(), "Task Group:"))
	tasks := map[string]backing{}
	var claims []notes.Memory
	for _, section := range sections[1:] {
		section.Path = section.Path[min(len(sections[0].Path), len(section.Path)-1):]
		task := taskHeading().FindStringSubmatch(section.Path[0])
		if task == nil {
			claims = append(claims, notes.Claims(name, section, modified)...)
			continue
		}
		tasks[task[1]] = withThreads(tasks[task[1]], section, roots)
	}
	for _, claim := range claims {
		from := backingOf(claim.Text, tasks)
		if !from.here || from.elsewhere {
			continue
		}
		if !from.at.IsZero() {
			claim.At = from.at
		}
		memories = append(memories, claim)
	}
	return memories
}

// namesOnly reports whether a scope, which may be a list or prose, has a folder of the project and no other path.
func namesOnly(scope string, roots []string) bool {
	if notes.InProject(bareDir(scope), roots) {
		return true
	}
	paths := slices.DeleteFunc(listJoint().Split(scope, -1), func(s string) bool {
		return !strings.ContainsAny(s, `/\`)
	})
	isOther := func(path string) bool { return !notes.InProject(bareDir(path), roots) }
	return len(paths) > 0 && !slices.ContainsFunc(paths, isOther)
}

func bareDir(s string) string { return strings.TrimPrefix(strings.Trim(s, "`\"' "), `\\?\`) }

// withThreads adds the threads that a section of a task lists. What the client imported
// from another agent's memory is listed under another heading, and is not its own claim.
func withThreads(s backing, section outline.Section, roots []string) backing {
	if section.Heading() != "rollout_summary_files" {
		return s
	}
	for _, b := range section.Blocks {
		dir := threadDir().FindStringSubmatch(b.Text)
		here := dir != nil && notes.InProject(bareDir(dir[1]), roots)
		thread := backing{here: here, elsewhere: !here}
		if at := threadTime().FindStringSubmatch(b.Text); at != nil {
			thread.at = notes.Time(at[1], time.Time{})
		}
		s = s.with(thread)
	}
	return s
}

func (s backing) with(other backing) backing {
	s.here = s.here || other.here
	s.elsewhere = s.elsewhere || other.elsewhere
	if other.at.After(s.at) {
		s.at = other.at
	}
	return s
}

// backingOf returns the backing of the tasks that a claim is marked with, or of all if it has no mark.
func backingOf(claim string, tasks map[string]backing) (all backing) {
	marks := taskMark().FindAllStringSubmatch(claim, -1)
	for _, mark := range marks {
		task, listed := tasks[mark[1]]
		all = all.with(task).with(backing{elsewhere: !listed})
	}
	if len(marks) > 0 {
		return all
	}
	for _, task := range tasks {
		all = all.with(task)
	}
	return all
}
