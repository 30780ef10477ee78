//go:build unix

package tty

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pause is how long the rest of an escape sequence may take. After that, what has come is taken as it is,
	// since it may be the key Esc.
	pause = 20 * time.Millisecond
	// idle is how often a pump with nothing to read looks whether it is done.
	idle = 100 * time.Millisecond
	// drain is how long a pump goes on once it is done, if there is always more to read.
	drain = 2 * time.Second
)

// pump reads tokens from a terminal until that is closed, or until done is closed and nothing is left to read.
// It never blocks in a read, so it takes no key from whoever has the terminal next.
func pump(fd int, done <-chan struct{}, take func(list []string)) {
	buf := make([]byte, 64<<10)
	rest := ""
	var deadline time.Time
	for deadline.IsZero() || time.Now().Before(deadline) {
		if deadline.IsZero() && isClosed(done) {
			deadline = time.Now().Add(drain)
		}
		patience := idle
		if rest != "" || !deadline.IsZero() {
			patience = pause
		}
		n, err := readWithin(fd, buf, patience)
		var list []string
		list, rest = tokens(rest + string(buf[:n]))
		if n == 0 && rest != "" {
			list, rest = append(list, rest), ""
		}
		if len(list) > 0 {
			take(list)
		}
		if err != nil || n == 0 && !deadline.IsZero() {
			return
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// readWithin reads nothing if nothing comes in time. It uses select, since poll does not work on macOS's terminals.
func readWithin(fd int, buf []byte, patience time.Duration) (int, error) {
	for {
		var set unix.FdSet
		set.Set(fd)
		ready, err := unix.Select(fd+1, &set, nil, nil, new(unix.NsecToTimeval(patience.Nanoseconds())))
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || ready == 0 {
			return 0, err
		}
		n, err := unix.Read(fd, buf)
		switch {
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.EAGAIN):
		case n > 0:
			return n, nil
		default:
			return 0, unix.EIO // the other end is closed
		}
	}
}
