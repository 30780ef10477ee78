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

// maxLateOutput is how much is still read once the program has exited. It is more than
// any pipe holds, so it cuts off only a daemon that goes on printing.
const maxLateOutput = 4 << 20

// A stream is one way by which the program's output reaches its reader.
type stream struct {
	ours, theirs *os.File  // the end that baton reads, and the end that the program writes
	to           io.Writer // the caller's writer, or nil if it wants no output
	kept         io.Writer // for the receipt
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
	stdout := &stream{to: c.Stdout, kept: o.stream(true, c.Patterns)}
	if err := w.open(stdout, cmd, c, true); err != nil {
		w.close()
		return nil, err
	}
	w.streams = append(w.streams, stdout)
	cmd.Stdout = stdout.theirs

	// Only a shared stream keeps the exact order of what the program prints to the two.
	if sameFile(c.Stdout, c.Stderr) && (!c.SeparateStreams || isTerminal(c.Stdout)) {
		cmd.Stderr = stdout.theirs
		return w, nil
	}
	stderr := &stream{to: c.Stderr, kept: o.stream(false, c.Patterns)}
	if err := w.open(stderr, cmd, c, false); err != nil {
		w.close()
		return nil, err
	}
	w.streams = append(w.streams, stderr)
	cmd.Stderr = stderr.theirs
	return w, nil
}

// sameFile reports whether two writers are one file, or are both nil.
func sameFile(a, b io.Writer) bool {
	if a == nil && b == nil {
		return true
	}
	stat := func(w io.Writer) os.FileInfo {
		f, _ := w.(*os.File)
		info, _ := f.Stat() // nil for a nil file
		return info
	}
	return os.SameFile(stat(a), stat(b))
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// pump starts to copy the output of a program that has started, and the user's keys to it.
func (w *wiring) pump(exited <-chan struct{}) *sync.WaitGroup {
	// The caller may have given one writer twice, and only a file is safe for concurrent use.
	var mu sync.Mutex
	_, toFiles := w.streams[0].to.(*os.File)
	write := func(to io.Writer, p []byte) error {
		if !toFiles {
			mu.Lock()
			defer mu.Unlock()
		}
		_, err := to.Write(p)
		return err
	}

	var pumps sync.WaitGroup
	for _, s := range w.streams {
		_ = s.theirs.Close()
		pumps.Go(func() {
			if err := s.copy(exited, write); err != nil {
				w.broken.Store(true)
			}
		})
	}
	pumps.Go(func() { w.feed(exited) })
	return &pumps
}

// copy passes output on until the stream ends, or until soon after the program has exited. Only
// the time spent waiting for output counts towards [grace], so a slow reader loses none.
// If write fails, copy closes the stream, and the program learns of it as it would have without baton.
func (s *stream) copy(exited <-chan struct{}, write func(io.Writer, []byte) error) error {
	chunks := make(chan []byte)
	done := make(chan struct{})
	defer close(done)
	defer func() { _ = s.ours.Close() }()
	go s.read(chunks, done)

	running := true
	timeLeft := grace
	bytesLeft := maxLateOutput
	for timeLeft > 0 && bytesLeft > 0 {
		waitBegan := time.Now()
		var timeout <-chan time.Time
		if !running {
			timeout = time.After(timeLeft)
		}
		select {
		case <-exited:
			running = false
			exited = nil
		case <-timeout:
			return nil
		case p, ok := <-chunks:
			if !ok {
				return nil
			}
			if !running {
				timeLeft -= time.Since(waitBegan)
				bytesLeft -= len(p)
			}
			_, _ = s.kept.Write(p) // it never fails
			if s.to == nil {
				continue
			}
			if err := write(s.to, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// read sends what the program prints to chunks, until the stream ends or done is closed.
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
		_ = s.ours.Close()
		_ = s.theirs.Close()
	}
}
