//go:build unix

package tty

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// Available reports whether [Start] can work: standard input and output are a terminal that can place text.
func Available() bool {
	_, rows, err := term.GetSize(syscall.Stdout)
	return err == nil && rows > 0 && term.IsTerminal(syscall.Stdin) && os.Getenv("TERM") != "dumb"
}

// A link is the user's terminal, the program's, and the leader that runs the program.
type link struct {
	usual   *term.State // of the user's terminal
	master  *os.File    // of the program's
	leader  *exec.Cmd
	reports *os.File      // from the leader
	exited  chan struct{} // closed when the leader has
}

// Start runs the program of cmd, with its arguments, folder and environment. Until it has ended, nothing else
// may use the terminal.
func Start(cmd *exec.Cmd) (*Program, error) {
	p := &Program{Taken: make(chan struct{}, 1), Ended: make(chan struct{}), input: make(chan string, 64)}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	if err := p.open(cmd); err != nil {
		signal.Stop(resized)
		p.link.close()
		return nil, err
	}
	go p.run(resized)
	return p, nil
}

// open makes a terminal like the user's, and starts the program on it.
func (p *Program) open(cmd *exec.Cmd) (err error) {
	l := &p.link
	l.exited = make(chan struct{})
	self, err := os.Executable()
	if err != nil {
		return err
	}
	master, slave, err := pty.Open()
	if err != nil {
		return err
	}
	defer slave.Close() //nolint:errcheck // nothing is written to it here
	l.master = master
	reports, reporter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reporter.Close() //nolint:errcheck // likewise
	l.reports = reports
	l.usual, err = term.MakeRaw(syscall.Stdin)
	if err != nil {
		return err
	}
	if err := term.Restore(int(slave.Fd()), l.usual); err != nil {
		return err
	}
	p.fit()

	l.leader = &exec.Cmd{
		Path:        self,
		Args:        append([]string{leaderName, cmd.Path}, cmd.Args[1:]...),
		Dir:         cmd.Dir,
		Env:         cmd.Env,
		Stdin:       slave,
		Stdout:      slave,
		Stderr:      slave,
		ExtraFiles:  []*os.File{reporter},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	if !term.IsTerminal(syscall.Stderr) {
		l.leader.Stderr = os.Stderr
	}
	return l.leader.Start()
}

// run joins the two terminals until the program has ended.
func (p *Program) run(resized chan os.Signal) {
	l := &p.link
	var reading sync.WaitGroup
	reading.Go(func() { pump(syscall.Stdin, l.exited, p.typed) })
	reading.Go(func() { pump(int(l.master.Fd()), l.exited, p.printed) })
	go p.feed()
	go p.followSize(resized)
	for l.nextReport() {
		time.Sleep(2 * pause) // for what the program printed as it gave the terminal up
		p.suspend()
	}
	_ = l.leader.Wait() // its state tells how it ended
	close(l.exited)
	reading.Wait()
	signal.Stop(resized)
	p.leave()
	l.close()
	p.Status = l.leader.ProcessState.ExitCode()
	close(p.Ended)
}

// feed writes to the program, which may be slow to read.
func (p *Program) feed() {
	for {
		select {
		case keys := <-p.input:
			_, _ = p.link.master.WriteString(keys) // fails only once the program is gone
		case <-p.link.exited:
			return
		}
	}
}

func (p *Program) followSize(resized <-chan os.Signal) {
	for {
		select {
		case <-resized:
			p.fit()
		case <-p.link.exited:
			return
		}
	}
}

// fit gives the program's terminal the size of the user's.
func (p *Program) fit() {
	p.mu.Lock()
	defer p.mu.Unlock()
	cols, rows, err := term.GetSize(syscall.Stdout)
	if err == nil && !p.over {
		p.show(p.screen.resize(rows, cols))
		p.link.setSize(p.screen.programRows(), cols)
	}
}

// suspend follows the program, which has been suspended, and continues it when the user's shell continues this
// process. Its steps fail only if the terminal or the program is gone.
func (p *Program) suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)

	p.mu.Lock()
	offer := p.screen.offer
	p.show(p.screen.setOffer(""))
	_ = term.Restore(syscall.Stdin, p.link.usual)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // there is no shell, so the signal was dropped
	}
	_, _ = term.MakeRaw(syscall.Stdin)
	p.show(p.screen.setOffer(offer))
	p.mu.Unlock()

	p.fit()
	_ = p.link.leader.Process.Signal(syscall.SIGCONT)
}

// The methods of a link fail only once the terminal or the program is gone.

func (l *link) setSize(rows, cols int) {
	size, err := pty.GetsizeFull(os.Stdout)
	if err != nil {
		return
	}
	size.Rows, size.Cols = uint16(rows), uint16(cols)
	_ = pty.Setsize(l.master, size)
}

func (l *link) terminate() { _ = l.leader.Process.Signal(syscall.SIGTERM) }

func (l *link) close() {
	if l.usual != nil {
		_ = term.Restore(syscall.Stdin, l.usual)
	}
	_ = l.master.Close()
	_ = l.reports.Close()
}

// nextReport waits until the program is suspended. It returns false if it has ended.
func (l *link) nextReport() bool {
	_, err := l.reports.Read(make([]byte, 1))
	return err == nil
}
