//go:build unix

package procgroup

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A keeper is this executable, run again as the parent of one program. It holds the lock until the
// program and all its descendants have ended, whatever files they close and whatever sessions they start.
//
// Its arguments are three descriptors: for orders, for reports, and the lock. It reads a job and then
// orders, a byte each, whose end says that its starter has gone. It reports on two lines: the program's
// id and the error number of its start, and later its status and whether other processes are left.

// keeperName has no "baton" in it, so that to kill baton by name spares the keepers.
const keeperName = "process-keeper"

// orderEnd has all the processes ended. Any other order is a signal for the program.
const orderEnd = 0

// A keeper takes over before main, so that it works in any executable that can call [Start].
func init() {
	if len(os.Args) != 4 || os.Args[0] != keeperName {
		return
	}
	var fds [3]int
	for i := range fds {
		fds[i], _ = strconv.Atoi(os.Args[i+1])
	}
	keep(fds[0], fds[1], fds[2])
	syscall.Exit(0)
}

// A job is the program that a keeper is to run.
type job struct {
	Path     string
	Args     []string
	Session  bool // it leads a session of its own
	Terminal bool // its input is the terminal of that session
	Linger   bool
	Limit    time.Duration
	Mark     string // a variable for its environment, by which [Holders] knows its descendants
}

const jobFormat = "%q %q %t %t %t %d %d\n"

// write sends the job in a form that keeps every byte of the arguments.
func (j job) write(to io.Writer) {
	message := fmt.Appendf(nil, jobFormat, j.Path, j.Mark, j.Session, j.Terminal, j.Linger, j.Limit, len(j.Args))
	for _, arg := range j.Args {
		message = fmt.Appendf(message, "%q\n", arg)
	}
	_, _ = to.Write(message) // the missing report tells of a keeper that has died
}

func readJob(from *bufio.Reader) (job, error) {
	var j job
	var count int
	_, err := fmt.Fscanf(from, jobFormat, &j.Path, &j.Mark, &j.Session, &j.Terminal, &j.Linger, &j.Limit, &count)
	j.Args = make([]string, count)
	for i := 0; i < count && err == nil; i++ {
		_, err = fmt.Fscanf(from, "%q\n", &j.Args[i])
	}
	return j, err
}

// A keeper is the state of the keeper's process.
type keeper struct {
	job
	reports   *os.File
	pid       int   // the program's
	exited    bool  // the program has, and so its id may be another's
	known     []int // the processes that were found at the last look
	childless bool
}

func keep(ordersFD, reportsFD, lockFD int) {
	orders := bufio.NewReader(os.NewFile(uintptr(ordersFD), "orders"))
	job, err := readJob(orders)
	if err != nil {
		return
	}
	k := &keeper{job: job, reports: os.NewFile(uintptr(reportsFD), "reports")}
	syscall.CloseOnExec(ordersFD)
	syscall.CloseOnExec(reportsFD)
	if !job.Linger { // otherwise the program shares the lock, and has it even if the keeper is killed
		syscall.CloseOnExec(lockFD)
	}
	_, _ = unix.Pwrite(lockFD, []byte(job.Mark), 0)
	defer func() { _ = unix.Ftruncate(lockFD, 0) }()

	wake := catchSignals()
	err = k.start()
	errno, _ := errors.AsType[syscall.Errno](err)
	fmt.Fprintln(k.reports, k.pid, int(errno))
	if err != nil {
		return
	}
	letGo(ordersFD, reportsFD, lockFD)
	k.watch(readOrders(orders), wake)
}

// catchSignals keeps signals from ending the keeper. One that is ignored stays so, for the program to inherit.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGCHLD)
	for _, sig := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals
}

func (k *keeper) start() (err error) {
	adoptOrphans()
	env := os.Environ()
	if k.Mark != "" {
		env = append(env, k.Mark)
	}
	k.pid, err = syscall.ForkExec(k.Path, k.Args, &syscall.ProcAttr{
		Env:   env,
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Setsid: k.Session, Setctty: k.Terminal},
	})
	return err
}

// letGo leaves to the program what the keeper had only to pass on: the process group, the terminal,
// the folder, and every inherited file but its own.
func letGo(own ...int) {
	_, _ = unix.Setsid() // it fails if the keeper has a session already
	_ = os.Chdir("/")
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err == nil && fd > 2 && flags&unix.FD_CLOEXEC == 0 && !slices.Contains(own, fd) {
			_ = unix.Close(fd)
		}
	}
	null, _ := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	for fd := range 3 {
		_ = unix.Dup2(null, fd)
	}
}

func readOrders(from *bufio.Reader) <-chan byte {
	orders := make(chan byte)
	go func() {
		defer close(orders)
		for {
			order, err := from.ReadByte()
			if err != nil {
				return
			}
			orders <- order
		}
	}()
	return orders
}

// watch carries out orders until no process is left.
func (k *keeper) watch(orders <-chan byte, wake <-chan os.Signal) {
	var look, kill <-chan time.Time
	if !adopts {
		look = time.Tick(500 * time.Millisecond)
	}
	if k.Limit > 0 {
		kill = time.After(k.Limit + grace)
	}
	ending := false
	for k.reap() {
		select {
		case <-wake:
		case <-look:
			k.find()
		case <-kill:
			k.signalAll(unix.SIGKILL)
			kill = time.After(grace / 10) // one may have forked meanwhile
		case order, open := <-orders:
			if !open {
				orders = nil
			}
			switch {
			case order != orderEnd:
				k.signal(syscall.Signal(order))
			case !ending && (open || !k.Linger):
				ending = true
				k.signalAll(unix.SIGTERM)
				kill = time.After(grace)
			}
		}
	}
}

// reap collects the children that have ended, reports the program if it is among them, and
// returns whether any process is left.
func (k *keeper) reap() (left bool) {
	var ended *syscall.WaitStatus
	for !k.childless {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid == 0 {
			break
		}
		if pid == k.pid && !k.exited {
			ended = &status
			k.exited = true
		}
		k.childless = errors.Is(err, syscall.ECHILD)
	}
	if !adopts && ended != nil {
		k.find()
	}
	left = !k.childless || !adopts && len(k.known) > 0
	if ended != nil {
		fmt.Fprintln(k.reports, uint32(*ended), left)
	}
	return left
}

// A process is a row of the system's table.
type process struct{ pid, parent, group int }

// find sets k.known to the descendants of the keeper, and of the processes that it knew. If
// it cannot adopt orphans, that and their process group is all that it has to know them by.
func (k *keeper) find() {
	ours := map[int]bool{}
	if !adopts {
		for _, pid := range k.known {
			ours[pid] = true
		}
	}
	table := processes()
	self := os.Getpid()
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			isChild := p.parent == self && (adopts || p.pid == k.pid)
			inGroup := !adopts && k.Session && p.group == k.pid
			if !ours[p.pid] && (isChild || inGroup || ours[p.parent]) {
				ours[p.pid] = true
				grew = true
			}
		}
	}
	k.known = nil
	for _, p := range table {
		if ours[p.pid] {
			k.known = append(k.known, p.pid)
		}
	}
}

func (k *keeper) signal(sig syscall.Signal) {
	switch {
	case k.exited:
	case k.Session:
		_ = unix.Kill(-k.pid, sig)
	default:
		_ = unix.Kill(k.pid, sig)
	}
}

func (k *keeper) signalAll(sig syscall.Signal) {
	k.find()
	if len(k.known) == 0 { // a sandbox may hide the table
		k.signal(sig)
	}
	for _, pid := range k.known {
		_ = unix.Kill(pid, sig)
	}
}
