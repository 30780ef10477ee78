package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// git returns a call of git as a call of its subcommand: args starts with the name of
// the subcommand, and dir is the folder that -C gave it.
func (c call) git() (call, bool) {
	if c.name() != "git" {
		return call{}, false
	}
	for i := 1; i < len(c.args); i++ {
		arg := c.args[i]
		switch {
		case arg == "-C" && i+1 < len(c.args):
			i++
			c.dir = c.resolve(c.args[i])
		case strings.HasPrefix(arg, "--git-dir="), strings.HasPrefix(arg, "--work-tree="):
			c.dir = dynamic
		case oneOf(arg, "--git-dir --work-tree"):
			i++
			c.dir = dynamic
		case arg == "-c":
			i++
		case !strings.HasPrefix(arg, "-"):
			c.args = c.args[i:]
			return c, true
		}
	}
	return call{}, false
}

// gitLooks reports whether a subcommand of git leaves the files, the index and the
// local branches as they are.
func (c call) gitLooks() bool {
	operands := c.operands("")
	first := ""
	if len(operands) > 0 {
		first = operands[0]
	}
	switch c.name() {
	case "fetch": // a refspec with a colon moves a local branch
		return len(operands) < 2 || !strings.Contains(strings.Join(operands[1:], " "), ":")
	case "stash", "worktree", "notes":
		return oneOf(first, "list show")
	case "submodule":
		return oneOf(first, "status summary")
	case "tag":
		return first == "" || c.has("-l --list --contains --no-contains --points-at --merged --no-merged --sort")
	case "clean":
		return c.has("--dry-run") || c.hasLetter('n')
	}
	return oneOf(c.name(), "status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list merge-base "+
		"describe cat-file shortlog reflog for-each-ref show-ref check-ignore branch remote config "+
		"diff-tree range-diff cherry name-rev show-branch count-objects")
}

// A Push is what a git push was told to send.
type Push struct {
	// Remote is a name or an address. Ref is the branch or the tag as the remote
	// names it, or several with spaces between. Each is "" if it is not named.
	Remote, Ref   string
	Force, Delete bool
}

// push returns nil unless c is a git push.
func (c call) push() *Push {
	c, ok := c.git()
	if !ok || c.name() != "push" {
		return nil
	}
	push := &Push{
		Force:  c.has("--force --force-with-lease --mirror") || c.hasLetter('f'),
		Delete: c.has("--delete") || c.hasLetter('d'),
	}
	operands := c.operands("-o --push-option --repo --receive-pack --exec")
	if len(operands) == 0 {
		return push
	}
	push.Remote = known(operands[0])
	var refs []string
	for _, refspec := range operands[1:] {
		refspec, forced := strings.CutPrefix(refspec, "+")
		push.Force = push.Force || forced
		push.Delete = push.Delete || strings.HasPrefix(refspec, ":") && refspec != ":"
		ref := known(refspec[strings.LastIndexByte(refspec, ':')+1:])
		if ref != "" && !oneOf(ref, "HEAD @ tag") {
			refs = append(refs, strings.TrimPrefix(ref, "refs/heads/"))
		}
	}
	push.Ref = strings.Join(refs, " ")
	return push
}

// toFolder reports whether the remote is a repository on this machine.
func (p *Push) toFolder() bool {
	return IsAbs(p.Remote) || strings.HasPrefix(p.Remote, ".") || strings.HasPrefix(p.Remote, "file://")
}

// Discards returns the files and folders whose uncommitted changes the script
// throws away. For a command that discards all of them, such as git reset --hard,
// it gives the folder in which that ran. A stash keeps the changes, and git clean
// leaves the edits of tracked files, so neither counts.
func (s Script) Discards() []string {
	var paths []string
	for _, c := range s.calls {
		c, ok := c.git()
		if !ok {
			continue
		}
		for _, arg := range c.discarded() {
			p := c.resolve(arg)
			isMagic := strings.HasPrefix(arg, ":") // such as :!vendor
			if p != dynamic && !isMagic && !slices.Contains(paths, p) {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// discarded returns the pathspecs whose changes a subcommand of git throws away.
func (c call) discarded() []string {
	if c.has("--help --ours --theirs -p --patch -m --merge --conflict") {
		return nil
	}
	switch c.name() {
	case "reset":
		if c.has("--hard") {
			return []string{"."}
		}
	case "switch":
		if c.has("-f --force --discard-changes") {
			return []string{"."}
		}
	case "restore":
		onlyIndex := (c.has("--staged") || c.hasLetter('S')) && !c.has("--worktree") && !c.hasLetter('W')
		if !onlyIndex && !isStash(c.value("-s --source")) {
			return c.operands("-s --source")
		}
	case "checkout":
		revision, paths := c.checkoutOperands()
		if len(paths) == 0 && c.has("-f --force") {
			return []string{"."}
		}
		if !isStash(revision) {
			return paths
		}
	}
	return nil
}

func isStash(revision string) bool {
	return revision == "stash" || strings.HasPrefix(revision, "stash@")
}

// checkoutOperands separates the operands of git checkout. Without "--", git tells a
// branch from a path by what exists, and here only the form of the word can.
func (c call) checkoutOperands() (revision string, paths []string) {
	dashes := slices.Index(c.args, "--")
	if dashes >= 0 {
		paths = c.args[dashes+1:]
		c.args = c.args[:dashes]
	}
	operands := c.operands("-b -B --orphan")
	switch {
	case len(operands) == 0:
		return "", paths
	case dashes >= 0:
		return operands[0], paths
	case looksLikePath(operands[0]) && !c.has("-b -B --orphan -t --track --detach"):
		return "", operands
	}
	return operands[0], operands[1:]
}

// looksLikePath holds for what cannot be a branch's name, and for a name with a
// file's extension, which the end of v1.2 or 2.x is not.
func looksLikePath(word string) bool {
	if IsAbs(word) || strings.HasPrefix(word, ".") || strings.HasSuffix(word, "/") || strings.ContainsAny(word, "*?") {
		return true
	}
	extension := strings.TrimPrefix(path.Ext(word), ".")
	if extension == "" || extension == "x" || strings.ContainsAny(extension, "-_") {
		return false
	}
	return unicode.IsLetter(rune(extension[0]))
}

// SwitchesTo returns the branch on which the script ends, if it changes branch.
// That is "" if the script does not name it, or if it is no branch but a commit.
// What it does in a folder that is neither above nor below its own is taken to be
// in another repository.
func (s Script) SwitchesTo() (branch string, ok bool) {
	const start = "\x00start" // the branch on which the script began
	current, previous := start, ""
	for _, c := range s.calls {
		target, dir, switches := c.switchesTo()
		_, below := Within(s.dir, dir)
		_, above := Within(dir, s.dir)
		if !switches || !below && !above {
			continue
		}
		if target == "-" {
			target = previous
		}
		current, previous = target, current
	}
	if current == start {
		return "", false
	}
	return current, true
}

// switchesTo returns the branch that c changes to, or "-" for the previous one,
// and the folder in which it does.
func (c call) switchesTo() (branch, dir string, ok bool) {
	if c.has("--help") {
		return "", "", false
	}
	if c.name() == "gh" {
		operands := c.operands("-R --repo -b --branch")
		ok = len(operands) > 1 && operands[0] == "pr" && operands[1] == "checkout"
		return known(c.value("-b --branch")), c.dir, ok
	}
	c, ok = c.git()
	if !ok || !oneOf(c.name(), "checkout switch") {
		return "", "", false
	}
	branch, ok = c.checkedOut()
	return known(branch), c.dir, ok
}

// checkedOut returns the branch that a git checkout or a git switch changes to, if it changes branch.
func (c call) checkedOut() (branch string, ok bool) {
	created := c.value("-b -B -c -C --create --force-create --orphan")
	if created != "" {
		return created, true
	}
	revision, paths := c.checkoutOperands()
	if operands := c.operands(""); c.name() == "switch" && len(operands) > 0 {
		revision, paths = operands[0], nil
	}
	remote, name, _ := strings.Cut(revision, "/")
	switch {
	case len(paths) > 0, c.has("-p --patch --ours --theirs"):
		return "", false
	case slices.Contains(c.args, "-"), revision == "@{-1}":
		return "-", true
	case c.has("-d --detach"):
		return "", true
	case revision == "", revision == "HEAD":
		return "", false
	case c.has("-t --track"):
		return name, true
	case isCommit(revision), name != "" && oneOf(remote, "origin upstream tags refs"):
		return "", true
	}
	return revision, true
}

func isCommit(revision string) bool {
	isHash := len(revision) >= 7 && strings.Trim(revision, "0123456789abcdef") == ""
	return isHash || strings.ContainsAny(revision, "~^{") || strings.HasSuffix(revision, "_HEAD")
}
