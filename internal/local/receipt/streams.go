package receipt

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// grace is how long output is waited for once the program has exited. A daemon
// that it started may hold the stream open for good.
const grace = time.Second

// A stream is one way by which the program's output reaches its reader.
type stream struct {
	ours, theirs *os.File
	to           io.Writer // nil to drop it
	kept         io.Writer
}

// A wiring is what connects a program to the caller's streams.
type wiring struct {
	streams []*stream
	broken  atomic.Bool // a reader went away, so the program lost its output
	group   bool        // the program leads a process group of its own
	terminal
}

// connect gives cmd its streams.
func connect(cmd *exec.Cmd, c Command, o *output) (*wiring, error) {
	w := &wiring{}
	open := func(to io.Writer, isStdout bool) (*os.File, error) {
		s := &stream{to: to, kept: o.stream(isStdout, c.Patterns)}
		err := w.open(s, cmd, c, isStdout)
		if err == nil {
			w.streams = append(w.streams, s)
		}
		return s.theirs, err
	}
	stdout, err := open(c.Stdout, true)
	stderr := stdout
	if together := sameFile(c.Stdout, c.Stderr) && (!c.Apart || isTerminal(c.Stdout)); err == nil && !together {
		stderr, err = open(c.Stderr, false)
	}
	if err != nil {
		w.close()
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	return w, nil
}

func sameFile(a, b io.Writer) bool {
	stat := func(w io.Writer) os.FileInfo {
		f, _ := w.(*os.File)
		info, _ := f.Stat() // nil for a nil file
		return info
	}
	return a == nil && b == nil || os.SameFile(stat(a), stat(b))
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// pump copies the output of a program that has started.
func (w *wiring) pump(exited <-chan struct{}) *sync.WaitGroup {
	var pumps sync.WaitGroup
	var turn sync.Mutex // the caller may have given one writer twice
	_, toFiles := w.streams[0].to.(*os.File)
	for _, s := range w.streams {
		_ = s.theirs.Close()
		pumps.Go(func() {
			s.copy(exited, func(p []byte) bool {
				if !toFiles {
					turn.Lock()
					defer turn.Unlock()
				}
				_, err := s.to.Write(p)
				w.broken.CompareAndSwap(false, err != nil)
				return err == nil
			})
		})
	}
	pumps.Go(func() { w.feed(exited) })
	return &pumps
}

// copy ends with the stream, or soon after the program. Only the time spent
// waiting for output counts, so a slow reader loses none. If write fails, the
// stream is closed, and the program learns of it as it would have without baton.
func (s *stream) copy(exited <-chan struct{}, write func([]byte) bool) {
	chunks, done := make(chan []byte), make(chan struct{})
	defer close(done)
	defer func() { _ = s.ours.Close() }()
	go s.read(chunks, done)

	var timeout <-chan time.Time
	patience, room := grace, 4<<20 // more than any pipe holds
	for patience > 0 && room > 0 {
		waiting := time.Now()
		if exited == nil {
			timeout = time.After(patience)
		}
		select {
		case <-exited:
			exited = nil
		case <-timeout:
			return
		case p, ok := <-chunks:
			if exited == nil {
				patience, room = patience-time.Since(waiting), room-len(p)
			}
			if _, _ = s.kept.Write(p); !ok || s.to != nil && !write(p) {
				return
			}
		}
	}
}

func (s *stream) read(chunks chan<- []byte, done <-chan struct{}) {
	defer close(chunks)
	var buffers [2][32 << 10]byte // one is read into while the other is written
	for i := 0; ; i = 1 - i {
		n, err := s.ours.Read(buffers[i][:])
		if err != nil {
			return
		}
		select {
		case chunks <- buffers[i][:n]:
		case <-done:
			return
		}
	}
}

func (w *wiring) close() {
	w.restore()
	for _, s := range w.streams {
		_, _ = s.ours.Close(), s.theirs.Close()
	}
}
