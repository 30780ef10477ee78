package conformance_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// onlySession returns the session that is found for the fixture's project.
func (f fixture) onlySession(t *testing.T) trail.Session {
	t.Helper()
	found := clienttest.Find(f.env, f.project, f.owns)
	if len(found) != 1 {
		t.Fatalf("found %+v, want one session", found)
	}
	return found[0].Session
}

func read(t *testing.T, s *trail.Session, before []trail.Step) []trail.Step {
	t.Helper()
	r, err := agent.Read(t.Context(), s, before, nil)
	if err != nil || len(r.Warnings) > 0 {
		t.Fatalf("error %v, warnings %q", err, r.Warnings)
	}
	return r.Steps()
}

func TestItsSessionIsFoundAndIdentified(t *testing.T) {
	forEach(t, spec.Client.Readable, func(t *testing.T, c spec.Client) {
		f := load(t, c)
		f.write(t, f.files)
		s := f.onlySession(t)
		if s.Client != c.Name || s.ID == "" || s.Dir != f.project {
			t.Fatalf("found %+v", s)
		}
		if same, err := agent.Identify(s.Path); err != nil || same.Key() != s.Key() {
			t.Errorf("its file is identified as %+v, error %v", same, err)
		}
		if located := agent.Locate(f.env, "", s.ID[:min(len(s.ID), 6)]); len(located) != 1 || located[0].Key() != s.Key() {
			t.Errorf("the start of its id locates %+v", located)
		}
		other := f.project + "-v2"
		if found := clienttest.Find(f.env, other, func(dir string) bool { return dir == other }); len(found) > 0 {
			t.Errorf("another project gets %+v", found)
		}
		if inWorktree := strings.HasPrefix(s.Path, f.project); inWorktree != c.InWorktree {
			t.Errorf("InWorktree is %v, and the transcript is %s", c.InWorktree, s.Path)
		}
	})
}

func TestItsSessionIsReadAndRedacted(t *testing.T) {
	forEach(t, spec.Client.Readable, func(t *testing.T, c spec.Client) {
		f := load(t, c)
		if !strings.Contains(fmt.Sprintf("%s", f.files), token) {
			t.Fatal("the fixture has no secret")
		}
		f.write(t, f.files)
		s := f.onlySession(t)
		steps := read(t, &s, nil)
		want := []trail.Step{
			{Kind: trail.Turn, Text: "Use the token "},
			{Kind: trail.Command, Text: "go test ./..."},
			{Kind: trail.Reply, Text: "It is fixed."},
		}
		matches := func(got, want trail.Step) bool {
			return got.Kind == want.Kind && strings.HasPrefix(got.Text, want.Text) && !got.At.IsZero()
		}
		if !slices.EqualFunc(steps, want, matches) {
			t.Errorf("read %+v", steps)
		}
		stored, err := json.Marshal([]any{s, steps})
		check(t, err)
		if strings.Contains(string(stored), token) {
			t.Errorf("the secret is in %s", stored)
		}
	})
}

func TestReadingInTwoGoesEqualsReadingInOne(t *testing.T) {
	forEach(t, spec.Client.Readable, func(t *testing.T, c spec.Client) {
		f := load(t, c)
		last := len(f.files) - 1
		if last < 1 {
			t.Fatal("the fixture needs the agent's answer in a section of its own")
		}
		f.write(t, f.files[:last])
		s := f.onlySession(t)
		first := read(t, &s, nil)
		count := len(first)
		if agent.Behind(s) {
			t.Error("it is behind after reading all")
		}
		f.write(t, f.files[last:])
		if !agent.Behind(s) {
			t.Error("it is not behind after the transcript grew")
		}
		continued := read(t, &s, first)

		fresh := f.onlySession(t)
		whole := read(t, &fresh, nil)
		if got, want := describe(t, c, continued), describe(t, c, whole); got != want || len(whole) <= count {
			t.Errorf("in two goes, with %d steps in the first:\n%s\nin one:\n%s", count, got, want)
		}
	})
}

// describe returns steps as JSON. An undated client's get no time, since it is that of the reading.
func describe(t *testing.T, c spec.Client, steps []trail.Step) string {
	for i := range steps {
		if c.Undated {
			steps[i].At = time.Time{}
		}
	}
	data, err := json.Marshal(steps)
	check(t, err)
	return string(data)
}

func TestItsOwnFilesAreNotTheUsersWork(t *testing.T) {
	forEach(t, func(c spec.Client) bool { return c.ScratchFolders != nil }, func(t *testing.T, c spec.Client) {
		edit := trail.Step{Seq: 1, Kind: trail.Edit, Outcome: trail.OK, Session: &trail.Session{Client: c.Name, Dir: "/shop"}}
		edit.Files = []shell.Change{{Path: "/home/me/notes.md"}}
		for _, folder := range c.ScratchFolders {
			edit.Files = append(edit.Files, shell.Change{Path: "/home/me" + folder + "plan.md"})
		}
		outside := infer.From([]trail.Step{edit}, "/shop", agent.ScratchFolders()...).Outside
		if !slices.Equal(outside, []string{"/home/me/notes.md"}) {
			t.Errorf("changed outside the project: %q", outside)
		}
	})
}
