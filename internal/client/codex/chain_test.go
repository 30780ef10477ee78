package codex_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// compress replaces a rollout as the client does, and returns its new path.
func compress(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
	must(t, err)
	_, err = w.Write(data)
	must(t, errors.Join(err, w.Close(), os.WriteFile(path+".zst", packed.Bytes(), 0o600), os.Remove(path)))
	return path + ".zst"
}

func archive(t *testing.T, home, path string) string {
	t.Helper()
	dir := filepath.Join(home, ".codex", "archived_sessions")
	moved := filepath.Join(dir, filepath.Base(path))
	must(t, errors.Join(os.MkdirAll(dir, 0o700), os.Rename(path, moved)))
	return moved
}

// standing returns the turns that were not taken back, and the commands.
func standing(steps []trail.Step) string {
	var list []string
	for _, s := range infer.Kept(steps) {
		if s.Kind == trail.Turn || s.Kind == trail.Command {
			list = append(list, s.Text)
		}
	}
	return strings.Join(list, ", ")
}

// A saved session is read as hooks do: from its stored path, with only its last steps at hand.
type saved struct {
	session trail.Session
	steps   []trail.Step
}

func save(t *testing.T, path string) *saved {
	t.Helper()
	r := clienttest.Read(t, path)
	return &saved{*r.Session, r.Steps()}
}

// readFor reads until ctx ends, and reports whether it got to the end.
func (s *saved) readFor(ctx context.Context, t *testing.T) bool {
	t.Helper()
	r, err := agent.Read(ctx, &s.session, slices.Clone(s.steps[max(0, len(s.steps)-3):]), nil)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	for _, step := range r.Changed() {
		if step.Seq > len(s.steps) {
			s.steps = append(s.steps, step)
		}
		s.steps[step.Seq-1] = step
	}
	s.steps = s.steps[:r.LastSeq()]
	return err == nil
}

// hurried is a context whose time is up after it has been asked a few times.
type hurried struct {
	context.Context
	left *int
}

func (h hurried) Err() error {
	*h.left--
	if *h.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func (s *saved) catchUp(t *testing.T) string {
	t.Helper()
	for n := 0; agent.Behind(s.session); n++ {
		if n == 1000 {
			t.Fatal("the session stays behind its transcript")
		}
		left := 6
		s.readFor(hurried{t.Context(), &left}, t)
	}
	return standing(s.steps)
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestRewindsAndForksKeepTheHistoryBeforeThem(t *testing.T) {
	// A point is where a prompt begins, or a command has run if file is nil.
	type point struct {
		text  string
		file  *transcript
		lines int
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		home := t.TempDir()
		file := agenttest.Codex(t, home, clienttest.Project, nil)
		files := []*transcript{file}
		hooked := save(t, file.Path)
		var story []point
		told := func() string {
			var list []string
			for _, p := range story {
				list = append(list, p.text)
			}
			return strings.Join(list, ", ")
		}
		for n := range 14 {
			move := []string{"say", "say", "rewind", "rewind", "fork", "hook"}[random.IntN(6)]
			at := random.IntN(len(story) + 1)
			switch {
			case move == "hook":
				hooked.catchUp(t)
			case move == "fork":
				parent := file
				file = agenttest.CodexAfter(t, parent, parent, parent.Lines(), true)
				parent.User("only in the parent").Run("parent's command", 0, "")
				files, hooked = append(files, file), save(t, file.Path)
				equal(t, "forked from", hooked.session.ForkOf, parent.ID)
			case move == "rewind" && at < len(story) && story[at].file != nil:
				file = agenttest.CodexAfter(t, file, story[at].file, story[at].lines, false)
				files = append(files, file)
				story = append(story[:at], slices.DeleteFunc(story[at:], func(p point) bool { return p.file != nil })...)
			default:
				said, ran := fmt.Sprint("say ", n), fmt.Sprint("run ", n)
				story = append(story, point{said, file, file.Lines()}, point{text: ran})
				file.User(said).Run(ran, 0, "").Say("Done.")
			}
		}
		for _, f := range files {
			if random.IntN(3) == 0 {
				f.Path = compress(t, f.Path)
			}
			if random.IntN(3) == 0 && f != file {
				f.Path = archive(t, home, f.Path)
			}
		}
		found, err := agent.Identify(file.Path)
		must(t, err)
		for how, got := range map[string]string{
			"by hooks": hooked.catchUp(t),
			"at once":  standing(clienttest.Read(t, file.Path).Steps()),
			"peeked":   standing(agent.Peek(found).Steps),
		} {
			if got != told() {
				t.Fatalf("seed %d, read %s: %q, want %q", seed, how, got, told())
			}
		}
	}
}

func TestARewindAfterItsBaseIsDeleted(t *testing.T) {
	first := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("keep the columns").Say("Yes.")
	lines := first.Lines()
	first.User("drop it").Run("a", 0, "").Run("b", 0, "").Run("c", 0, "").Say("Dropped.")
	hooked := save(t, first.Path)
	second := agenttest.CodexAfter(t, first, first, lines, false).User("archive it")
	must(t, os.Remove(first.Path))
	equal(t, "saved", hooked.catchUp(t), "keep the columns, a, b, c, archive it")
	equal(t, "path", hooked.session.Path, second.Path)

	fresh := clienttest.Read(t, second.Path)
	equal(t, "not saved", standing(fresh.Steps()), "archive it")
	equal(t, "origin", fresh.Session.ForkOf+fresh.Session.Follows, "")
	if len(fresh.Warnings) != 1 {
		t.Errorf("warnings: %q", fresh.Warnings)
	}
}

func TestARewindOfTheFirstPromptHasNoBase(t *testing.T) {
	first := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("drop it").Run("a", 0, "")
	hooked := save(t, first.Path)
	hooked.session.Cursors[""].Files, hooked.session.Cursors[""].Notes = nil, nil // as an earlier release left it
	agenttest.CodexAfter(t, first, first, 0, false).User("archive it")
	equal(t, "saved", hooked.catchUp(t), "a, archive it")
	equal(t, "from the old path", standing(clienttest.Read(t, first.Path).Steps()), "a, archive it")
}

func TestAForkWhoseBaseIsGoneFollowsItsParent(t *testing.T) {
	parent := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("keep the columns")
	fork := agenttest.CodexAfter(t, parent, parent, parent.Lines(), true).User("try it")
	check := func(want string) {
		t.Helper()
		found, err := agent.Identify(fork.Path)
		must(t, err)
		for _, s := range []trail.Session{found, agent.Peek(found).Session, *clienttest.Read(t, fork.Path).Session} {
			equal(t, "id, fork of and follows", s.ID+" "+s.ForkOf+"/"+s.Follows, fork.ID+" "+want)
		}
	}
	check(parent.ID + "/")
	hooked := save(t, fork.Path)
	must(t, os.Remove(parent.Path))
	check("/" + parent.ID)
	fork.User("go on")
	equal(t, "saved", hooked.catchUp(t), "keep the columns, try it, go on")
	equal(t, "saved origin", hooked.session.ForkOf, parent.ID)
}

func TestAForkWithCopiedHistory(t *testing.T) {
	s := agenttest.Codex(t, t.TempDir(), clienttest.Project, object{"forked_from_id": "parent"})
	s.Record(object{"type": "session_meta", "payload": object{"id": "parent"}}).User("one").User("two")
	s.Call("q", "request_user_input", object{"questions": []object{{"id": "a", "question": "Sure?"}}})
	s.Result("q", `{"answers":{"a":{"answers":["Yes"]}}}`, false, nil)
	s.Event(object{"type": "thread_rolled_back", "num_turns": 1}).User("three")
	r := clienttest.Read(t, s.Path)
	equal(t, "turns", standing(r.Steps()), "one, three")
	equal(t, "fork of", r.Session.ForkOf, "parent")
}

func TestACycleOfBasesIsNotFollowed(t *testing.T) {
	a := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("one")
	b := agenttest.CodexAfter(t, a, a, a.Lines(), true).User("two")
	must(t, os.Remove(a.Path))
	base := object{"thread_id": b.ID, "end_ordinal_exclusive": 1, "end_byte_offset": 10}
	a.Record(object{"type": "session_meta", "payload": object{"id": a.ID, "history_base": base}})
	r := clienttest.Read(t, b.Path)
	equal(t, "turns", standing(r.Steps()), "two")
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "does not come before it") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestASessionIsCompressedArchivedAndResumed(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Codex(t, home, clienttest.Project, nil).User("one")
	hooked := save(t, s.Path)
	plain, err := os.ReadFile(s.User("two").Path)
	must(t, err)
	packed := archive(t, home, compress(t, s.Path))
	equal(t, "archived", hooked.catchUp(t), "one, two")
	if found := agent.Locate(agent.Env{"HOME=" + home}, "codex", s.ID[:8]); len(found) != 1 || found[0].Path != packed {
		t.Errorf("located %+v", found)
	}
	must(t, os.Remove(packed))
	s.Raw(string(plain)).User("three")
	equal(t, "resumed", hooked.catchUp(t), "one, two, three")
}

func TestASubagentIsReadOnceThoughCompressed(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Codex(t, home, clienttest.Project, nil).User("go").Call("c", "spawn_agent", object{"message": "help"})
	source := object{"subagent": object{"thread_spawn": object{"parent_thread_id": s.ID}}}
	child := agenttest.Codex(t, home, clienttest.Project, object{"source": source}).Run("a", 0, "")
	hooked := save(t, s.Path)
	compress(t, child.Run("b", 0, "").Path)
	agenttest.CodexAfter(t, s, s, s.Lines(), false).User("more")
	equal(t, "steps", hooked.catchUp(t), "go, a, more, b")
}

func TestDamagedCompression(t *testing.T) {
	first := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("one")
	second := agenttest.CodexAfter(t, first, first, first.Lines(), false).User("two")
	must(t, os.WriteFile(first.Path+".zst", []byte("not compressed at all"), 0o600))
	equal(t, "beside the plain file", standing(clienttest.Read(t, second.Path).Steps()), "one, two")
	must(t, os.Remove(first.Path))
	r := clienttest.Read(t, second.Path)
	if standing(r.Steps()) != "two" || len(r.Warnings) != 1 {
		t.Errorf("steps %+v, warnings %q", r.Steps(), r.Warnings)
	}
	if _, err := agent.Identify(first.Path + ".zst"); err == nil || !strings.Contains(err.Error(), "decompressed") {
		t.Errorf("identified with %v", err)
	}
}
