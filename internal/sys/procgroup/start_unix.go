//go:build unix

package procgroup

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Start starts cmd as the child of a keeper. Of cmd.SysProcAttr it honours Setsid and Setctty.
// It takes cmd over, which from then on describes the keeper.
func Start(cmd *exec.Cmd, opts Options) (*Process, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	job := job{Path: cmd.Path, Args: cmd.Args, Linger: opts.Linger, Limit: opts.Limit, Session: !opts.Linger}
	if attr := cmd.SysProcAttr; attr != nil {
		job.Session = job.Session || attr.Setsid
		job.Terminal = attr.Setctty
	}
	if opts.Lock != nil {
		job.Mark = "PROCESS_KEEPER_" + rand.Text() + "=1"
	}
	k, err := startKeeper(cmd, opts.Lock, job)
	if err != nil {
		return nil, err
	}
	// With no report the keeper was killed, and the program may have started.
	var errno int
	_, _ = fmt.Fscanln(k.reports, &k.pid, &errno)
	if errno != 0 {
		k.wait(0)
		return nil, &fs.PathError{Op: "fork/exec", Path: job.Path, Err: syscall.Errno(errno)}
	}
	p := &Process{Exited: make(chan struct{}), family: k}
	go func() {
		if _, err := fmt.Fscanln(k.reports, &p.Status, &k.left); err != nil {
			p.Status = syscall.WaitStatus(syscall.SIGKILL)
			k.lose(job)
		}
		close(p.Exited)
	}()
	return p, nil
}

// A kept is a family as its keeper reports it.
type kept struct {
	orders, reportPipe *os.File
	reports            *bufio.Reader
	ended              chan struct{} // closed when the keeper has exited
	pid                int           // the program's
	left               bool          // when the program exited, others had not
	lost               bool          // the keeper was killed
}

// startKeeper starts a keeper with the streams, folder and environment of cmd, and gives it its job.
func startKeeper(cmd *exec.Cmd, lock *os.File, job job) (*kept, error) {
	theirOrders, orders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirOrders.Close() }()
	reports, theirReports, err := os.Pipe()
	if err != nil {
		_ = orders.Close()
		return nil, err
	}
	defer func() { _ = theirReports.Close() }()
	k := &kept{orders: orders, reportPipe: reports, reports: bufio.NewReader(reports), ended: make(chan struct{})}

	cmd.Path = executable()
	cmd.Args = []string{keeperName}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: job.Session}
	cmd.WaitDelay = time.Second
	if err := startWith(cmd, theirOrders, theirReports, lock); err != nil {
		k.close()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // its reports tell how the program ended
		close(k.ended)
	}()
	_ = theirOrders.Close() // or a write to a keeper that has died could block
	job.write(orders)
	return k, nil
}

// starting keeps one keeper from inheriting the files that are meant for another.
var starting sync.Mutex

// startWith starts cmd with files, whose descriptors it adds to the arguments. A nil file is -1.
// Unlike exec's ExtraFiles, high numbers are out of the way of those that the caller or a script may use.
func startWith(cmd *exec.Cmd, files ...*os.File) error {
	starting.Lock()
	defer starting.Unlock()
	for _, f := range files {
		if f == nil {
			cmd.Args = append(cmd.Args, "-1")
			continue
		}
		fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD, 100) // the duplicate stays open across exec
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(fd) }()
		cmd.Args = append(cmd.Args, fmt.Sprint(fd))
	}
	return cmd.Start()
}

// lose does what can be done without the keeper.
func (k *kept) lose(job job) {
	k.lost = true
	if job.Linger {
		return
	}
	if k.pid > 0 {
		_ = unix.Kill(-k.pid, unix.SIGKILL)
	}
	for _, pid := range marked(job.Mark) {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

func (k *kept) signal(sig os.Signal) {
	if number, ok := sig.(syscall.Signal); ok {
		_, _ = k.orders.Write([]byte{byte(number)})
	}
}

func (k *kept) terminate() { _, _ = k.orders.Write([]byte{orderEnd}) }

func (k *kept) wait(patience time.Duration) bool {
	defer k.close()
	var timeout <-chan time.Time
	if k.left {
		timeout = time.After(patience)
	}
	select {
	case <-k.ended:
		return k.lost
	case <-timeout:
		return true
	}
}

func (k *kept) close() {
	_ = k.orders.Close()
	_ = k.reportPipe.Close()
}

func (a alone) signal(sig os.Signal) {
	number, ok := sig.(syscall.Signal)
	if attr := a.cmd.SysProcAttr; ok && attr != nil && attr.Setsid {
		_ = unix.Kill(-a.cmd.Process.Pid, number)
		return
	}
	_ = a.cmd.Process.Signal(sig)
}

// cancelAsGroup makes cmd lead a session, whose first group cancelling it kills.
func cancelAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// Holders returns the ids of the running processes that were started under the lock at path. It finds
// them even if their keeper was killed, but only on Linux, and not those that cleared their environment.
func Holders(path string) []int {
	mark, _ := os.ReadFile(path) // a keeper that saw them all end has emptied it
	return marked(string(mark))
}
