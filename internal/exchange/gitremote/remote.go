// Package gitremote keeps snapshots under refs/baton/logs/ of a git remote, through
// the user's own git, and so with their credentials, settings and pre-push hook.
//
// It adds no ref and no object to the user's repository. Objects live in a scratch
// folder until [Remote.Close], so no redacted text stays behind in git's store.
package gitremote

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// Prefix starts the name of each of baton's refs. The id of a log follows it.
const Prefix = "refs/baton/logs/"

// alias is the name under which git is given a remote's settings, without its refspecs. Under
// the remote's own name, git would update tracking refs, and a mirror's refspec matches baton's
// refs too. A bare URL would be rewritten by insteadOf twice.
const alias = "baton-sync"

// refsPerPush keeps a push within the limit that any system has for a command line.
const refsPerPush = 100

// A Remote is one of a repository's named remotes.
type Remote struct {
	Name, URL string // the URL is the one that a push reaches
	// PullOnly makes List and Fetch read from the remote's url. Otherwise they read from its
	// pushurl, if it has one, since a lease must name what is at the address that is pushed to.
	PullOnly bool
	// NoTerminal keeps git and ssh from the terminal, where they might ask for a password.
	NoTerminal bool

	settings map[string][]string // remote.NAME.* of git's configuration, before any insteadOf
	root     string
	env      []string
	scratch  string
}

// Find returns the named remote of the repository at root. The empty name stands for origin, or
// for the only remote. env is git's whole environment.
func Find(ctx context.Context, root string, env []string, name string) (*Remote, error) {
	r := &Remote{root: root, env: env}
	if err := r.chooseName(ctx, name); err != nil {
		return nil, err
	}
	if err := r.readSettings(ctx); err != nil {
		return nil, err
	}
	if err := r.chooseURL(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// Names returns the names of the repository's remotes, and the one that the empty name stands for.
func Names(ctx context.Context, root string, env []string) (names []string, usual string, _ error) {
	out, err := (&Remote{root: root, env: env}).git(ctx, nil, nil, "remote")
	names = strings.Fields(string(out))
	if len(names) == 1 {
		return names, names[0], err
	}
	return names, "origin", err
}

func (r *Remote) chooseName(ctx context.Context, asked string) error {
	names, usual, err := Names(ctx, r.root, r.env)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return ledger.NotFoundf("this repository has no remote; add one with git remote add origin URL")
	}
	r.Name = cmp.Or(asked, usual)
	if !slices.Contains(names, r.Name) {
		return ledger.NotFoundf("git has no remote %q; name one of: %s", r.Name, strings.Join(names, ", "))
	}
	return nil
}

func (r *Remote) readSettings(ctx context.Context) error {
	out, err := r.git(ctx, nil, nil, "config", "-z", "--get-regexp", `^remote\.`)
	if err != nil {
		return err
	}
	r.settings = map[string][]string{}
	for row := range strings.SplitSeq(string(out), "\x00") {
		key, value, _ := strings.Cut(row, "\n")
		if key, ours := strings.CutPrefix(key, "remote."+r.Name+"."); ours {
			r.settings[key] = append(r.settings[key], value)
		}
	}
	if len(r.settings["url"]) == 0 {
		return ledger.NotFoundf("the remote %q has no URL; give it one with git remote set-url", r.Name)
	}
	return nil
}

// chooseURL picks the one address that the ledger is pushed to. Of several, it is the one that
// is also fetched from, or else the first.
func (r *Remote) chooseURL(ctx context.Context) error {
	out, err := r.line(ctx, nil, nil, "remote", "get-url", "--push", "--all", "--", r.Name)
	if err != nil {
		return err
	}
	urls := strings.Split(out, "\n")
	r.URL = urls[0]
	if at := slices.Index(r.settings["pushurl"], r.settings["url"][0]); at > 0 && at < len(urls) {
		r.URL = urls[at]
		r.settings["pushurl"] = r.settings["pushurl"][at:]
	}
	return nil
}

// aliased returns args after the options that define [alias].
func (r *Remote) aliased(args ...string) (all []string) {
	for _, key := range []string{"url", "pushurl", "uploadpack", "receivepack", "proxy", "proxyauthmethod", "vcs"} {
		values := r.settings[key]
		if pushed := r.settings["pushurl"]; key == "url" && len(pushed) > 0 && !r.PullOnly {
			values = pushed
		}
		if len(values) > 0 {
			all = append(all, "-c", "remote."+alias+"."+key+"="+values[0])
		}
	}
	return append(all, args...)
}

// Open empties the folder scratch, and keeps objects there until [Remote.Close].
func (r *Remote) Open(ctx context.Context, scratch string) error {
	objects, err := r.line(ctx, nil, nil, "rev-parse", "--git-path", "objects")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(objects) {
		objects = filepath.Join(r.root, objects)
	}
	r.scratch = scratch
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(scratch, "info"), 0o700); err != nil {
		return err
	}
	// git checks a fetch against the repository's refs, so it must find their objects.
	return os.WriteFile(filepath.Join(scratch, "info", "alternates"), []byte(objects+"\n"), 0o600)
}

// Close removes the objects.
func (r *Remote) Close() error { return os.RemoveAll(r.scratch) }

// List returns the commit of each ref, by what follows [Prefix].
func (r *Remote) List(ctx context.Context) (map[string]string, error) {
	out, err := r.git(ctx, nil, nil, r.aliased("ls-remote", "--refs", alias, Prefix+"*")...)
	if err != nil {
		return nil, err
	}
	refs := map[string]string{}
	for line := range strings.Lines(string(out)) {
		commit, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if name, ours := strings.CutPrefix(ref, Prefix); ours {
			refs[name] = commit
		}
	}
	return refs, nil
}

// Fetch gets the objects of the refs that [Remote.List] knows by these names.
func (r *Remote) Fetch(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	input := Prefix + strings.Join(names, "\n"+Prefix) + "\n"
	args := r.aliased(
		"-c", "fetch.negotiationAlgorithm=noop", "-c", "fetch.writeCommitGraph=false",
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc",
		"--no-recurse-submodules", "--stdin", alias,
	)
	_, err := r.git(ctx, r.inScratch(), []byte(input), args...)
	return err
}

// An Update replaces a ref, if it is still at Old. A zero Old is for a ref that is
// absent, and a zero New deletes it.
type Update struct{ Old, New Snapshot }

// Push makes the updates, by name. After an error, any of them may have been made.
func (r *Remote) Push(ctx context.Context, updates map[string]Update) error {
	graftFile, err := r.writeGrafts(ctx, updates)
	if err != nil {
		return err
	}
	// The scratch folder is only an alternate here: what a pre-push hook writes must go to the repository.
	env := []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(r.scratch), "GIT_GRAFT_FILE=" + graftFile}
	for names := range slices.Chunk(slices.Sorted(maps.Keys(updates)), refsPerPush) {
		// A thin pack would have a partial clone fetch the old files, into the repository.
		args := r.aliased(
			"-c", "advice.graftFileDeprecated=false",
			"push", "--quiet", "--no-thin", "--no-follow-tags", "--recurse-submodules=no",
		)
		var specs []string
		for _, name := range names {
			args = append(args, "--force-with-lease="+Prefix+name+":"+updates[name].Old.Commit)
			specs = append(specs, updates[name].New.Commit+":"+Prefix+name)
		}
		if _, err := r.git(ctx, env, nil, slices.Concat(args, []string{alias}, specs)...); err != nil {
			return err
		}
	}
	return nil
}

// writeGrafts returns the path of a file that makes each old snapshot the parent of its new one.
//
// A push leaves out only the files that a commit's parents have, and a snapshot has no parent.
// With the grafts, only the files that changed are sent. A git without grafts sends them all.
func (r *Remote) writeGrafts(ctx context.Context, updates map[string]Update) (string, error) {
	var grafts []byte
	for _, u := range updates {
		if u.Old.Tree == "" || u.New.Commit == "" {
			continue
		}
		if _, err := r.commit(ctx, u.Old.Tree); err != nil {
			return "", err
		}
		grafts = fmt.Appendln(grafts, u.New.Commit, u.Old.Commit)
	}
	path := filepath.Join(r.scratch, "info", "grafts")
	return path, os.WriteFile(path, grafts, 0o600)
}
