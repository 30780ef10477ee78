package gitremote_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/gitremote"
)

func TestFindChoosesARemote(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name           string
		remotes        []string
		asked          string
		want, notFound string
	}{
		{name: "origin among several", remotes: []string{"fork", "origin"}, want: "origin"},
		{name: "the only one", remotes: []string{"fork"}, want: "fork"},
		{name: "the one asked for", remotes: []string{"my.fork", "origin"}, asked: "my.fork", want: "my.fork"},
		{name: "none", notFound: "git remote add origin"},
		{name: "several and no origin", remotes: []string{"fork", "team"}, notFound: "name one of: fork, team"},
		{name: "an unknown name", remotes: []string{"origin"}, asked: "fork", notFound: `no remote "fork"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRepo(t)
			for _, name := range c.remotes {
				r.git("remote", "add", name, "../"+name)
			}
			remote, err := gitremote.Find(t.Context(), r.dir, r.env, c.asked)
			if c.notFound != "" {
				wantError(t, err, c.notFound)
				if !errors.Is(err, ledger.ErrNotFound) {
					t.Errorf("%v is not ErrNotFound", err)
				}
				return
			}
			r.must(err)
			if remote.Name != c.want || remote.URL != "../"+c.want {
				t.Errorf("got %s at %s, want %s", remote.Name, remote.URL, c.want)
			}
		})
	}
}

func TestFindRefusesARemoteWithNoURL(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	r.git("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
	_, err := gitremote.Find(t.Context(), r.dir, r.env, "")
	wantError(t, err, "has no URL")
}

func TestAPushURLIsReadFromUnlessPullOnly(t *testing.T) {
	t.Parallel()
	fetched, pushed := newBare(t), newBare(t)
	theirs := newClone(fetched).push("theirs", gitremote.Snapshot{}, oneFile("theirs"))
	clone := newClone(fetched)
	clone.git("remote", "set-url", "--push", "origin", pushed.dir)

	ours := clone.push("ours", gitremote.Snapshot{}, oneFile("ours"))
	pushed.wantLogs(map[string]string{"ours": ours.Commit})
	fetched.wantLogs(map[string]string{"theirs": theirs.Commit})

	remote := clone.open()
	if remote.URL != pushed.dir {
		t.Errorf("the URL is %s, want %s", remote.URL, pushed.dir)
	}
	if got, _, err := clone.pull(remote, "ours"); err != nil || got != ours {
		t.Errorf("from the pushurl: got %v and %v, want %v", got, err, ours)
	}
	remote.PullOnly = true
	if got, _, err := clone.pull(remote, "theirs"); err != nil || got != theirs {
		t.Errorf("from the url: got %v and %v, want %v", got, err, theirs)
	}
}

func TestOfSeveralAddressesOnlyTheFetchedOneIsPushedTo(t *testing.T) {
	t.Parallel()
	for name, configure := range map[string]func(clone, origin, mirror repo){
		"urls": func(clone, _, mirror repo) {
			clone.git("remote", "set-url", "--add", "origin", mirror.dir)
		},
		"pushurls": func(clone, origin, mirror repo) {
			clone.git("remote", "set-url", "--add", "--push", "origin", mirror.dir)
			clone.git("remote", "set-url", "--add", "--push", "origin", origin.dir)
		},
	} {
		t.Run(name, func(t *testing.T) {
			origin, mirror := newBare(t), newBare(t)
			clone := newClone(origin)
			configure(clone, origin, mirror)
			s := clone.push("a", gitremote.Snapshot{}, oneFile("one"))
			origin.wantLogs(map[string]string{"a": s.Commit})
			mirror.wantLogs(nil)
			if got := clone.open().URL; got != origin.dir {
				t.Errorf("the URL is %s, want %s", got, origin.dir)
			}
		})
	}
}

func TestInsteadOfAppliesOnce(t *testing.T) {
	t.Parallel()
	origin := newBare(t)
	clone := newClone(origin)
	clone.git("remote", "set-url", "origin", "short")
	clone.git("config", "url."+origin.dir+".insteadOf", "short")
	clone.git("config", "url."+filepath.Join(t.TempDir(), "nowhere")+".insteadOf", origin.dir)

	s := clone.push("a", gitremote.Snapshot{}, oneFile("one"))
	origin.wantLogs(map[string]string{"a": s.Commit})
	if got := clone.open().URL; got != origin.dir {
		t.Errorf("the URL is %s, want %s", got, origin.dir)
	}
}
