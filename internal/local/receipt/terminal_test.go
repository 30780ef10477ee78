//go:build unix

package receipt_test

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestTheProgramSeesATerminalUnlessItHasATimeLimit(t *testing.T) {
	for timeout, want := range map[time.Duration]string{0: "31 97", time.Hour: "no terminal"} {
		t.Run(want, func(t *testing.T) {
			screen, terminal, err := pty.Open()
			check(t, err)
			defer func() { _ = screen.Close() }()
			defer func() { _ = terminal.Close() }()
			check(t, pty.Setsize(screen, &pty.Winsize{Rows: 31, Cols: 97}))
			c := script(t, `if [ -t 1 ]; then stty size <&1; else echo no terminal; fi`)
			c.Stdout = terminal
			c.Timeout = timeout

			if kept := recorded(run(t, c)).Output; kept != want {
				t.Fatalf("it kept %q, want %q", kept, want)
			}
			shown, err := bufio.NewReader(screen).ReadString('\n')
			check(t, err)
			if strings.TrimSuffix(shown, "\r\n") != want {
				t.Errorf("the terminal shows %q, want %q with one line end", shown, want)
			}
		})
	}
}
