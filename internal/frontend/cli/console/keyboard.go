package console

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"
)

const ctrlC, ctrlD = 3, 4

// ReadKey shows a prompt and waits for one of keys, without Enter. Ctrl-C and Ctrl-D give
// [io.EOF]. Case matters, because an arrow key sends a sequence that ends in a capital.
func ReadKey(in *bufio.Reader, prompt, keys string) (byte, error) {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return 0, fmt.Errorf("cannot read keys from the terminal: %w", err)
	}
	defer func() { _ = term.Restore(fd, before) }()
	fmt.Fprint(os.Stderr, prompt)
	for {
		key, err := in.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case key == ctrlC || key == ctrlD:
			return 0, io.EOF
		case strings.IndexByte(keys, key) >= 0:
			return key, nil
		}
	}
}

// Confirm asks a question that is answered with y or n. Ctrl-C and Ctrl-D count as no.
func Confirm(question string) (bool, error) {
	key, err := ReadKey(bufio.NewReader(os.Stdin), question, "yn")
	fmt.Fprintln(os.Stderr)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return key == 'y', err
}

// ReadSecret shows a prompt and reads a line without echoing it.
func ReadSecret(prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	typed, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(os.Stderr)
	return string(typed), err
}

// YieldInterrupts lets the child that has the terminal handle Ctrl-C, until restore is called.
// The signal is caught rather than ignored, because a child would inherit an ignored signal.
func YieldInterrupts() (restore func()) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt, syscall.SIGQUIT)
	return func() { signal.Stop(caught) }
}
