package gitremote_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/baton/baton/internal/exchange/gitremote"
)

func TestFilesArriveByteForByte(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	sent := files{
		"events":   []byte("one\r\ntwo\n"),
		"empty":    {},
		"binary":   {0, 0xff, '\n', 0},
		"commands": []byte("\nget-mark :1\nblob\ndata 3\nabc"), // fast-import's own
		"twin":     []byte("one\r\ntwo\n"),
	}
	sender := newClone(origin)
	sender.git("config", "core.autocrlf", "true")
	pushed := sender.push("a", gitremote.Snapshot{}, sent)

	receiver := newClone(origin)
	s, got, err := receiver.pull(receiver.open(), "a")
	if err != nil || s != pushed || !sameFiles(got, sent) {
		t.Errorf("got %v with %q and %v, want %v with %q", s, got, err, pushed, sent)
	}
	origin.git("fsck", "--strict")
}

func TestTheSameFilesGiveTheSameCommitAnywhere(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	one, other := newClone(origin), newClone(origin)
	other.env = append(other.env, "GIT_AUTHOR_NAME=other", "GIT_COMMITTER_DATE=2027-01-31T09:00:00+0100")
	other.git("config", "commit.gpgSign", "true")

	s := one.snapshot(one.open(), oneFile("one"))
	if got := other.snapshot(other.open(), oneFile("one")); got != s {
		t.Errorf("one clone makes %v, and another %v", s, got)
	}
	if got := other.snapshot(other.open(), oneFile("two")); got.Commit == s.Commit {
		t.Error("other files give the same commit")
	}
}

func TestReadOfWhatBatonDidNotWrite(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	writer := newClone(origin)
	writer.git("push", "-q", "origin", "HEAD:"+gitremote.Prefix+"flat")
	writer.git("push", "-q", "origin", writer.git("rev-parse", "HEAD:README")+":"+gitremote.Prefix+"blob")
	writer.write("folder/file", "text")
	writer.git("add", ".")
	writer.git("commit", "-qm", "Add a folder")
	writer.git("push", "-q", "origin", "HEAD:"+gitremote.Prefix+"nested")

	reader := newClone(origin)
	remote := reader.open()
	s, got, err := reader.pull(remote, "flat")
	if err != nil || s.Tree != "" || !sameFiles(got, files{"README": []byte("shop")}) {
		t.Errorf("an ordinary commit gives %v with %q and %v, want its file and no Tree", s, got, err)
	}
	for _, name := range []string{"blob", "nested"} {
		_, _, err := reader.pull(remote, name)
		wantError(t, err, "no log of baton's")
		if errors.Is(err, gitremote.ErrUnread) {
			t.Errorf("%s: %v passes for a transient failure", name, err)
		}
	}

	// Such a commit can still be replaced.
	replaced := reader.push("flat", s, oneFile("one"))
	if got := origin.git("rev-parse", gitremote.Prefix+"flat"); got != replaced.Commit {
		t.Errorf("the ref is at %s, want %s", got, replaced.Commit)
	}
}

func TestReadRefusesMoreThanAGibibyte(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	writer := newClone(origin)
	writer.write("big", string(make([]byte, 1<<20)))
	blob := writer.git("hash-object", "-w", "big")
	args := []string{"update-index", "--add"}
	for i := range 1 << 10 { // with the README, just over the limit
		args = append(args, "--cacheinfo", "100644,"+blob+",copy"+strconv.Itoa(i))
	}
	writer.git(args...)
	writer.git("commit", "-qm", "Add copies")
	writer.git("push", "-q", "origin", "HEAD:"+gitremote.Prefix+"a")

	reader := newClone(origin)
	_, _, err := reader.pull(reader.open(), "a")
	wantError(t, err, "larger than 1 GiB")
}

func TestARefThatMovesBeforeTheFetchIsUnread(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	writer, reader := newClone(origin), newClone(origin)
	first := writer.push("a", gitremote.Snapshot{}, oneFile("one"))
	remote := reader.open()
	refs, err := remote.List(t.Context())
	reader.must(err)
	writer.push("a", first, oneFile("two"))

	reader.must(remote.Fetch(t.Context(), []string{"a"}))
	if _, _, err := remote.Read(t.Context(), refs["a"]); !errors.Is(err, gitremote.ErrUnread) {
		t.Errorf("got %v, want ErrUnread", err)
	}
}

func TestTheUsersRepositoryIsNeverWritten(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][][]string{
		"by default": nil,
		"as a mirror": {
			{"remote.origin.fetch", "+refs/*:refs/*"},
			{"remote.origin.mirror", "true"},
		},
		"with eager settings": {
			{"fetch.prune", "true"},
			{"fetch.writeCommitGraph", "true"},
			{"push.followTags", "true"},
			{"remote.origin.tagOpt", "--tags"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			origin := newBare(t)
			other, clone := newClone(origin), newClone(origin)
			other.git("tag", "-am", "Theirs", "v1")
			other.git("push", "-q", "origin", "main", "v1")
			theirs := other.push("theirs", gitremote.Snapshot{}, oneFile("theirs"))
			for _, setting := range settings {
				clone.git("config", setting[0], setting[1])
			}
			before := clone.contents()

			_, _, err := clone.pull(clone.open(), "theirs")
			clone.must(err)
			first := clone.push("ours", gitremote.Snapshot{}, oneFile("one"))
			second := clone.push("ours", first, oneFile("two"))

			clone.wantUnchanged(before)
			origin.wantLogs(map[string]string{"theirs": theirs.Commit, "ours": second.Commit})
		})
	}
}

func TestALinkedWorktreeSyncsToo(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	clone := newClone(origin)
	linked := clone
	linked.dir = filepath.Join(t.TempDir(), "linked")
	clone.git("worktree", "add", "-q", linked.dir)
	before := clone.contents()

	pushed := linked.push("a", gitremote.Snapshot{}, oneFile("one"))
	if s, _, err := linked.pull(linked.open(), "a"); err != nil || s != pushed {
		t.Errorf("got %v and %v, want %v", s, err, pushed)
	}
	clone.wantUnchanged(before)
}

func TestObjectsLastFromOpenToClose(t *testing.T) {
	t.Parallel()
	clone := newClone(newBare(t))
	scratch := filepath.Join(t.TempDir(), "a: b é") // git splits a list of folders at colons
	killed := clone.openIn(scratch)
	left := clone.snapshot(killed, oneFile("a secret"))
	_, _, err := killed.Read(t.Context(), left.Commit)
	clone.must(err)

	remote := clone.openIn(scratch)
	if _, _, err := remote.Read(t.Context(), left.Commit); !errors.Is(err, gitremote.ErrUnread) {
		t.Errorf("reading what an earlier sync left gives %v, want ErrUnread", err)
	}
	update := gitremote.Update{New: clone.snapshot(remote, oneFile("one"))}
	clone.must(remote.Push(t.Context(), map[string]gitremote.Update{"a": update}))

	clone.must(remote.Close())
	if _, err := os.Stat(scratch); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the scratch folder is still there: %v", err)
	}
}
