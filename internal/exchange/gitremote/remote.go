// Package gitremote keeps snapshots under refs/baton/logs/ of a git remote, through
// the user's own git, and so with their credentials, settings and pre-push hook.
//
// It adds no ref and no object to the user's repository. Objects live in a scratch
// folder until [Remote.Close], so no redacted text stays behind in git's store.
package gitremote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
)

// Prefix is that of the refs. Each ends in the id of its log.
const Prefix = "refs/baton/logs/"

// alias is the name under which git is given a remote's settings, less its refspecs. Under
// its own name git would update tracking refs, which in a mirror match ours. A bare URL
// would be rewritten by insteadOf twice.
const alias = "baton-sync"

// A Remote is one of a repository's named remotes.
type Remote struct {
	Name, URL string // the URL is the one that a push reaches
	// PullOnly reads from the remote's url. Otherwise a pushurl is read from too, since a
	// lease must be on what is there.
	PullOnly bool

	settings map[string][]string // as they are written
	root     string
	env      []string
	scratch  string
}

// Find returns the remote with a name. With none it is origin, or else the only one.
func Find(ctx context.Context, root string, env []string, name string) (*Remote, error) {
	r := &Remote{root: root, env: env}
	out, err := r.git(ctx, nil, nil, "remote")
	if err != nil {
		return nil, err
	}
	names := strings.Fields(string(out))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	switch r.Name = cmp.Or(name, "origin"); {
	case len(names) == 0:
		return nil, ledger.NotFoundf("this repository has no remote; add one with git remote add origin URL")
	case !slices.Contains(names, r.Name):
		return nil, ledger.NotFoundf("git has no remote %q; name one of: %s", r.Name, strings.Join(names, ", "))
	}
	if out, err = r.git(ctx, nil, nil, "config", "-z", "--get-regexp", `^remote\.`); err != nil {
		return nil, err
	}
	r.settings = map[string][]string{}
	for row := range strings.SplitSeq(string(out), "\x00") {
		key, value, _ := strings.Cut(row, "\n")
		if key, ours := strings.CutPrefix(key, "remote."+r.Name+"."); ours {
			r.settings[key] = append(r.settings[key], value)
		}
	}
	if len(r.settings["url"]) == 0 {
		return nil, ledger.NotFoundf("the remote %q has no URL; give it one with git remote set-url", r.Name)
	}
	// Of several addresses, the ledger goes to one: that which is also fetched from, if any is.
	urls, err := r.line(ctx, nil, nil, "remote", "get-url", "--push", "--all", "--", r.Name)
	if at := slices.Index(r.settings["pushurl"], r.settings["url"][0]); at > 0 && at <= strings.Count(urls, "\n") {
		r.settings["pushurl"], urls = r.settings["pushurl"][at:], strings.Split(urls, "\n")[at]
	}
	r.URL, _, _ = strings.Cut(urls, "\n")
	return r, err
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
	// git checks a fetch against the repository's refs, so it must find their objects.
	return cmp.Or(os.RemoveAll(scratch), os.MkdirAll(filepath.Join(scratch, "info"), 0o700),
		os.WriteFile(filepath.Join(scratch, "info", "alternates"), []byte(objects+"\n"), 0o600))
}

// Close removes the objects.
func (r *Remote) Close() error { return os.RemoveAll(r.scratch) }

// List returns the commit of each ref, by what follows [Prefix].
func (r *Remote) List(ctx context.Context) (map[string]string, error) {
	out, err := r.git(ctx, nil, nil, r.aliased("ls-remote", "--refs", alias, Prefix+"*")...)
	refs := map[string]string{}
	for line := range strings.Lines(string(out)) {
		commit, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if name, ours := strings.CutPrefix(ref, Prefix); ours {
			refs[name] = commit
		}
	}
	return refs, err
}

// Fetch gets the objects of some refs.
func (r *Remote) Fetch(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	input := Prefix + strings.Join(names, "\n"+Prefix) + "\n"
	_, err := r.git(ctx, r.inScratch(), []byte(input), r.aliased("-c", "fetch.negotiationAlgorithm=noop", "-c", "fetch.writeCommitGraph=false",
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--stdin", alias)...)
	return err
}

// An Update replaces a ref, if it is still at Old. A zero Old is for a ref that is
// absent, and a zero New deletes it.
type Update struct{ Old, New Snapshot }

// Push makes the updates, by name. After an error, any of them may have been made.
func (r *Remote) Push(ctx context.Context, updates map[string]Update) error {
	// git leaves out only what a commit's parents have, and a snapshot has none. A graft
	// makes the old one its parent for this command alone. A git without grafts sends all.
	var grafts []byte
	for _, u := range updates {
		if u.Old.Tree == "" || u.New.Commit == "" {
			continue
		}
		if _, err := r.commit(ctx, u.Old.Tree); err != nil {
			return err
		}
		grafts = fmt.Appendln(grafts, u.New.Commit, u.Old.Commit)
	}
	graftFile := filepath.Join(r.scratch, "info", "grafts")
	if err := os.WriteFile(graftFile, grafts, 0o600); err != nil {
		return err
	}
	// Only an alternate here: what a pre-push hook writes must go to the repository.
	env := []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(r.scratch), "GIT_GRAFT_FILE=" + graftFile}
	for names := range slices.Chunk(slices.Sorted(maps.Keys(updates)), 100) { // within any system's command line
		// A thin pack would have a partial clone fetch the old files, into the repository.
		args := r.aliased("-c", "advice.graftFileDeprecated=false", "push", "--quiet", "--no-thin", "--no-follow-tags", "--recurse-submodules=no")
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

func (r *Remote) inScratch() []string { return []string{"GIT_OBJECT_DIRECTORY=" + r.scratch} }

func (r *Remote) line(ctx context.Context, env []string, input []byte, args ...string) (string, error) {
	out, err := r.git(ctx, env, input, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r *Remote) git(ctx context.Context, env []string, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.root, slices.Concat(r.env, env), bytes.NewReader(input), &stderr
	cmd.WaitDelay = time.Second // ssh, or its lasting connection, may keep the pipes
	out, err := cmd.Output()
	switch said := strings.TrimSpace(stderr.String()); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case said != "":
		return nil, fmt.Errorf("git says: %s", text.Head(secret.Redact(said), 2000))
	}
	return nil, fmt.Errorf("git failed: %w", err)
}
