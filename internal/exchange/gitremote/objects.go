package gitremote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxBytes is the most that the files of one snapshot may hold. They are read into memory.
const maxBytes = 1 << 30

// ErrUnread marks a failure that says nothing against a snapshot, as when its ref moved
// before it was fetched.
var ErrUnread = errors.New("cannot read what was fetched")

var errForeign = errors.New("it is no log of baton's")

// A Snapshot is a commit of files. It holds none of their contents.
type Snapshot struct {
	Commit string `json:"commit"`
	// Tree lists the files, from which the commit can be made again. It is "" if the
	// commit is not one that [Remote.Write] would make.
	Tree string `json:"tree,omitempty"`
}

// Read returns the files of a commit that was fetched. Any error but [ErrUnread] means that the
// commit is not a snapshot that baton can take.
func (r *Remote) Read(ctx context.Context, commit string) (Snapshot, map[string][]byte, error) {
	s := Snapshot{Commit: commit}
	names, blobs, err := r.listFiles(ctx, commit)
	if err != nil {
		return s, nil, err
	}
	files, err := r.readFiles(ctx, names, blobs)
	if err != nil {
		return s, nil, err
	}
	listing := tree(names, blobs)
	if again, _ := r.commit(ctx, listing); again == commit { // without a Tree, the next push is only larger
		s.Tree = listing
	}
	return s, files, nil
}

// listFiles returns the names of a commit's files, and the ids of their blobs.
func (r *Remote) listFiles(ctx context.Context, commit string) (names, blobs []string, err error) {
	kind, err := r.line(ctx, r.inScratch(), nil, "cat-file", "-t", commit)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnread, err)
	}
	if kind != "commit" {
		return nil, nil, errForeign
	}
	listing, err := r.git(ctx, r.inScratch(), nil, "ls-tree", "-z", "--long", "--full-tree", commit)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnread, err)
	}
	var total int64
	for row := range strings.SplitSeq(strings.TrimSuffix(string(listing), "\x00"), "\x00") {
		about, name, _ := strings.Cut(row, "\t")
		var mode, kind, blob string
		var size int64
		if _, err := fmt.Sscan(about, &mode, &kind, &blob, &size); err != nil || kind != "blob" {
			return nil, nil, errForeign
		}
		total += size
		if total > maxBytes {
			return nil, nil, errors.New("it is larger than 1 GiB")
		}
		names = append(names, name)
		blobs = append(blobs, blob)
	}
	return names, blobs, nil
}

// readFiles returns the contents of blobs, by their files' names.
func (r *Remote) readFiles(ctx context.Context, names, blobs []string) (map[string][]byte, error) {
	input := []byte(strings.Join(blobs, "\n") + "\n")
	out, err := r.git(ctx, r.inScratch(), input, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnread, err)
	}
	files := map[string][]byte{}
	for _, name := range names {
		// Each comes as its size on a line, its contents and a line break.
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read its file %q", name)
		}
		files[name] = rest[:size]
		out = rest[size+1:]
	}
	return files, nil
}

// Write makes a parentless commit of files. The same files give the same commit anywhere.
func (r *Remote) Write(ctx context.Context, files map[string][]byte) (s Snapshot, err error) {
	names := slices.Sorted(maps.Keys(files))
	var input []byte
	for _, name := range names {
		input = fmt.Appendf(input, "blob\nmark :1\ndata %d\n%s\nget-mark :1\n", len(files[name]), files[name])
	}
	out, err := r.git(ctx, r.inScratch(), input, "fast-import", "--quiet")
	if err != nil {
		return s, err
	}
	blobs := strings.Fields(string(out))
	if len(blobs) != len(names) {
		return s, fmt.Errorf("git stored %d of %d files", len(blobs), len(names))
	}
	s.Tree = tree(names, blobs)
	s.Commit, err = r.commit(ctx, s.Tree)
	return s, err
}

// tree returns a listing of files, as git mktree reads it.
func tree(names, blobs []string) string {
	var b strings.Builder
	for i, name := range names {
		fmt.Fprintf(&b, "100644 blob %s\t%s\n", blobs[i], name)
	}
	return b.String()
}

// commit stores the commit of a listing, whose files need not be at hand.
func (r *Remote) commit(ctx context.Context, listing string) (string, error) {
	id, err := r.line(ctx, r.inScratch(), []byte(listing), "mktree", "--missing")
	if err != nil {
		return "", err
	}
	const who = "baton <baton@baton.invalid> 946684800 +0000"
	commit := fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %[2]s\n\nbaton log\n", id, who)
	return r.line(ctx, r.inScratch(), commit, "hash-object", "-t", "commit", "-w", "--stdin")
}
