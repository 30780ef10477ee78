package gitremote_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/baton/baton/internal/exchange/gitremote"
)

func TestListHasOnlyTheLogs(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	clone := newClone(origin)
	if refs, err := clone.open().List(t.Context()); err != nil || len(refs) != 0 {
		t.Errorf("an empty remote lists %v and %v", refs, err)
	}
	// ls-remote matches a pattern against the end of a name, so it lists the second branch too.
	clone.git("push", "-q", "origin", "main", "main:refs/heads/"+gitremote.Prefix+"branch")
	s := clone.push("a", gitremote.Snapshot{}, oneFile("one"))

	refs, err := clone.open().List(t.Context())
	if want := map[string]string{"a": s.Commit}; err != nil || !maps.Equal(refs, want) {
		t.Errorf("got %v and %v, want %v", refs, err, want)
	}
}

func TestFetchGetsOnlyWhatIsNamed(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	writer, reader := newClone(origin), newClone(origin)
	a := writer.push("a", gitremote.Snapshot{}, oneFile("one"))
	b := writer.push("b", gitremote.Snapshot{}, oneFile("two"))
	c := writer.push("c", gitremote.Snapshot{}, oneFile("three"))

	remote := reader.open()
	reader.must(remote.Fetch(t.Context(), []string{"a", "c"}))
	for s, want := range map[gitremote.Snapshot]error{a: nil, b: gitremote.ErrUnread, c: nil} {
		if _, _, err := remote.Read(t.Context(), s.Commit); !errors.Is(err, want) {
			t.Errorf("reading %v gives %v, want %v", s, err, want)
		}
	}
	wantError(t, remote.Fetch(t.Context(), []string{"absent"}), gitremote.Prefix+"absent")
}

func TestPushReplacesAndDeletes(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	clone := newClone(origin)
	first := clone.push("a", gitremote.Snapshot{}, oneFile("a secret"))
	second := clone.push("a", first, oneFile("redacted"))
	origin.wantLogs(map[string]string{"a": second.Commit})
	if history := origin.git("rev-list", "--all"); history != second.Commit {
		t.Errorf("the remote can reach more than the latest snapshot:\n%s", history)
	}

	clone.must(clone.open().Push(t.Context(), map[string]gitremote.Update{"a": {Old: second}}))
	origin.wantLogs(nil)
}

func TestALostRaceOverwritesNothing(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	winner, loser := newClone(origin), newClone(origin)
	seen := winner.push("a", gitremote.Snapshot{}, oneFile("one"))
	won := winner.push("a", seen, oneFile("the winner's"))

	remote := loser.open()
	late := loser.snapshot(remote, oneFile("the loser's"))
	for name, update := range map[string]gitremote.Update{
		"creating":  {New: late},
		"replacing": {Old: seen, New: late},
		"deleting":  {Old: seen},
	} {
		err := remote.Push(t.Context(), map[string]gitremote.Update{"a": update})
		if err == nil || !strings.Contains(err.Error(), "stale info") {
			t.Errorf("%s: got %v, want a refused lease", name, err)
		}
		origin.wantLogs(map[string]string{"a": won.Commit})
	}

	current, _, err := loser.pull(remote, "a")
	loser.must(err)
	loser.must(remote.Push(t.Context(), map[string]gitremote.Update{"a": {Old: current, New: late}}))
	origin.wantLogs(map[string]string{"a": late.Commit})
}

func TestARaceLostDuringThePushOverwritesNothing(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	clone := newClone(origin)
	seen := clone.push("a", gitremote.Snapshot{}, oneFile("one"))
	won := clone.push("b", gitremote.Snapshot{}, oneFile("the winner's"))
	// The hook runs after git has compared the lease, and before the remote moves the ref.
	move := "git --git-dir='" + origin.dir + "' update-ref " + gitremote.Prefix + "a " + won.Commit
	clone.write(".git/hooks/pre-push", "#!/bin/sh\n"+move+"\n")

	remote := clone.open()
	update := gitremote.Update{Old: seen, New: clone.snapshot(remote, oneFile("the loser's"))}
	wantError(t, remote.Push(t.Context(), map[string]gitremote.Update{"a": update}), "remote rejected")
	origin.wantLogs(map[string]string{"a": won.Commit, "b": won.Commit})
}

func TestPushSendsOnlyTheFilesThatChanged(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	origin.git("config", "receive.unpackLimit", "1") // each push stays a pack, whose objects are counted
	clone := newClone(origin)
	f := files{"one": []byte("1"), "two": []byte("2"), "three": []byte("3")}
	first := clone.push("a", gitremote.Snapshot{}, f)
	f["three"] = []byte("changed")
	clone.push("a", first, f)

	// Each push has a commit and a tree. The first has three files, and the second one.
	if counts := origin.git("count-objects", "-v"); !strings.Contains(counts, "in-pack: 8\n") {
		t.Errorf("want 8 objects in packs, got:\n%s", counts)
	}
	origin.git("fsck", "--strict")
}

func TestPushOfMoreRefsThanOneCommandTakes(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	clone := newClone(origin)
	remote := clone.open()
	s := clone.snapshot(remote, oneFile("one"))
	updates := map[string]gitremote.Update{}
	want := map[string]string{}
	for i := range 101 {
		updates[strconv.Itoa(i)] = gitremote.Update{New: s}
		want[strconv.Itoa(i)] = s.Commit
	}
	clone.must(remote.Push(t.Context(), updates))
	origin.wantLogs(want)
}

func TestThePrePushHookCanRefuse(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	clone := newClone(origin)
	const token = "ghp_" + "R7kq2Zm9Xw4Lp8Tn3Vb6Yc1Hd5Jf0Gs2AeUi"
	// As a scanner of secrets would, it reads what is being pushed, and prints that.
	clone.write(".git/hooks/pre-push", `#!/bin/sh
read -r _ commit _
git cat-file blob "$commit:events" >&2
exit 1
`)
	remote := clone.open()
	update := gitremote.Update{New: clone.snapshot(remote, oneFile("the token is "+token+"\n"))}
	err := remote.Push(t.Context(), map[string]gitremote.Update{"a": update})
	wantError(t, err, "git says: the token is")
	if err != nil && strings.Contains(err.Error(), token) {
		t.Errorf("the error shows a secret: %v", err)
	}
	origin.wantLogs(nil)
}

func TestWhatThePrePushHookStoresIsKept(t *testing.T) {
	t.Parallel()
	clone := newClone(newBare(t))
	clone.write(".git/hooks/pre-push", "#!/bin/sh\ngit tag -am Pushed pushed\n")
	clone.push("a", gitremote.Snapshot{}, oneFile("one"))
	if kind := clone.git("cat-file", "-t", "pushed"); kind != "tag" {
		t.Errorf("the hook's tag is a %s", kind)
	}
}

func TestARemoteThatCannotBeReached(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(dir string) error{
		"it is gone":          os.RemoveAll,
		"it is no repository": func(dir string) error { return os.Remove(filepath.Join(dir, "HEAD")) },
	} {
		t.Run(name, func(t *testing.T) {
			origin := newBare(t)
			clone := newClone(origin)
			clone.must(spoil(origin.dir))
			before := clone.contents()
			remote := clone.open()

			_, err := remote.List(t.Context())
			wantError(t, err, "does not appear to be a git repository")
			wantError(t, remote.Fetch(t.Context(), []string{"a"}), "does not appear to be a git repository")
			update := gitremote.Update{New: clone.snapshot(remote, oneFile("one"))}
			err = remote.Push(t.Context(), map[string]gitremote.Update{"a": update})
			wantError(t, err, "does not appear to be a git repository")

			// With nothing to do, it is not asked.
			clone.must(remote.Fetch(t.Context(), nil))
			clone.must(remote.Push(t.Context(), nil))
			clone.wantUnchanged(before)
		})
	}
}

func TestACancelledCallSaysSo(t *testing.T) {
	t.Parallel()
	remote := newClone(newBare(t)).open()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := remote.List(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}
