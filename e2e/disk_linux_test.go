package e2e

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// The script runs in a mount namespace of its own, on a small file system.
func TestFullAndReadOnlyDisks(t *testing.T) {
	const script = `
		set -e
		disk=$PWD/disk; mkdir disk; mount -t tmpfs -o size=2m tmpfs "$disk"
		export BATON_DIR=$disk/ledger
		fails() { if "$@" 2>&1; then echo "unexpected success"; else echo "status $?"; fi; }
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
		baton fsck`
	c := newCheckout(t)
	cmd := c.command("sh", "-c", script)
	cmd.Env = append(cmd.Env, cmd.Env[0]+":/usr/bin:/bin")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	probe := exec.Command("mount", "-t", "tmpfs", "tmpfs", c.dir)
	if probe.SysProcAttr = cmd.SysProcAttr; probe.Run() != nil && os.Getenv("CI") == "" {
		t.Skip("this system does not let a user mount in a namespace")
	}

	out, err := cmd.CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	want := []string{
		"nothing was changed: the disk is full", "status 1", "before",
		"nothing was changed: it is read-only", "status 1", "nothing was changed: it is read-only", "status 1", "before", "ok: 1 event, 1 entry",
	}
	for i := range want {
		if err != nil || len(lines) != len(want) || !strings.Contains(lines[i], want[i]) {
			t.Fatalf("error %v, output:\n%s\nwant lines with %q", err, out, want)
		}
	}
}
