package e2e

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// confined runs a script in a mount namespace of its own, and checks that its
// output is lines with the wanted phrases.
func (c checkout) confined(script string, want ...string) {
	c.Helper()
	cmd := c.command("sh", "-c", `set -e; fails() { if "$@" 2>&1; then echo "unexpected success"; else echo "status $?"; fi; }`+script)
	cmd.Env = append(cmd.Env, cmd.Env[0]+":/usr/bin:/bin")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	probe := exec.Command("mount", "-t", "tmpfs", "tmpfs", c.dir)
	if probe.SysProcAttr = cmd.SysProcAttr; probe.Run() != nil && os.Getenv("CI") == "" {
		c.Skip("this system does not let a user mount in a namespace")
	}
	out, err := cmd.CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	for i := range want {
		if err != nil || len(lines) != len(want) || !strings.Contains(lines[i], want[i]) {
			c.Fatalf("error %v, output:\n%s\nwant lines with %q", err, out, want)
		}
	}
}

func TestFullAndReadOnlyDisks(t *testing.T) {
	newCheckout(t).confined(`
		disk=$PWD/disk; mkdir disk; mount -t tmpfs -o size=2m tmpfs "$disk"; cd "$disk"
		export BATON_DIR=$disk/ledger GIT_CEILING_DIRECTORIES=${disk%/*}
		baton add note "before" >/dev/null 2>&1

		cat /dev/zero >"$disk/filler" 2>/dev/null || true
		fails baton add note "on a full disk"
		baton log
		rm "$disk/filler"

		mount -o remount,ro,bind "$disk"
		fails baton add note "on a read-only disk"
		fails baton pass
		baton search before
		baton brief >/dev/null
		baton fsck`,
		"nothing was changed: the disk is full", "status 1", "before",
		"nothing was changed: it is read-only", "status 1", "nothing was changed: it is read-only", "status 1", "before", "ok: 1 event, 1 entry")
}

// sandbox closes .git to writes, as Codex's does.
const sandbox = `
	mount --bind .git .git; mount -o remount,ro,bind .git`

func TestASandboxedWriteWaitsInTheSpool(t *testing.T) {
	c := newCheckout(t)
	c.run("baton", "add", "todo", "Add the index")
	c.confined(sandbox+`
		baton add decision "Use PASSWORD=hunter2hunter2 for the replica" 2>&1 >/dev/null
		baton run -q --claim "It builds" -- sh -c 'echo ran >>../runs' 2>&1
		baton log --limit 2
		fails baton once mail -- sh -c 'echo sent >../mail'
		fails baton add note "It rests on nothing" --because 0123456789
		git status --porcelain
		cp -r .baton-spool ../copy`,
		"queued", "as a proposal", "queued", "It builds (agent, verified", "[redacted]",
		"cannot keep this effect from happening twice", "status 125", "unknown id", "status 1")
	if spooled := c.run("sh", "-c", "cat ../copy/*"); strings.Contains(spooled, "hunter2") {
		t.Errorf("the spool holds a secret:\n%s", spooled)
	}

	// Whoever drains it, it is an agent's write, and gives no permission.
	c.terminal("log").answer("(agent, proposed)", "")
	if out, _ := c.command("baton", "verify").Output(); !strings.Contains(string(out), "no permission") || c.run("cat", "../runs") != "ran\n" {
		t.Errorf("a spooled command was not refused:\n%s", out)
	}
	before := c.run("baton", "fsck")
	if err := cmp.Or(os.RemoveAll(filepath.Join(c.dir, ".baton-spool")), os.CopyFS(filepath.Join(c.dir, ".baton-spool"), os.DirFS(filepath.Join(c.dir, "../copy")))); err != nil {
		t.Fatal(err)
	}
	c.run("baton", "log")
	left, _ := filepath.Glob(filepath.Join(c.dir, ".baton-spool", "*.json"))
	if after := c.run("baton", "fsck"); after != before || len(left) > 0 {
		t.Errorf("a replay made %q into %q, and left %q", before, after, left)
	}
}

func TestASandboxReadsWhatAHookLeftInTheWAL(t *testing.T) {
	c := newCheckout(t)
	c.run("baton", "add", "todo", "Add the index")
	session := agenttest.Claude(t, c.home, c.dir).User("Leave the zeppelin alone")
	c.confined(fmt.Sprintf(`
		hook() { echo '{"session_id": %q, "transcript_path": %q}' | baton hook claude "$1" >/dev/null; }
		hook Stop; test -s .git/baton/ledger.db-wal`, session.ID, session.Path)+sandbox+`
		baton search zeppelin
		baton fsck`, "Leave the zeppelin alone", "ok: ")
}

func TestASpoolThatGitTracksIsIgnored(t *testing.T) {
	c := newCheckout(t)
	c.removeAll(tempCopies(c.queue("Came with the repository")))
	c.run("git", "add", "--force", ".baton-spool")
	if out := c.run("baton", "log"); out != "" {
		t.Errorf("the ledger has:\n%s", out)
	}
}

func TestASandboxedImportWaitsInTheSpool(t *testing.T) {
	c := newCheckout(t)
	c.confined(sandbox+`
		echo '{"id":"s-1","title":"Use PASSWORD=hunter2hunter2","issue_type":"task","status":"closed","close_reason":"TOKEN=hunter2hunter2"}' >issues.jsonl
		baton import issues.jsonl 2>&1
		cat .baton-spool/*.json | grep -c hunter2 || true`, "queued", "1 added", "beads", "0")
	if out := c.run("baton", "log", "--all"); !strings.Contains(out, "s-1: Use PASSWORD=[redacted] (imported from beads, closed)") {
		t.Errorf("the ledger has:\n%s", out)
	}
}
