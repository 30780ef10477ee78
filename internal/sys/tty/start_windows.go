package tty

import (
	"errors"
	"os/exec"
)

// Available reports whether [Start] can work.
func Available() bool { return false }

// Start fails.
func Start(*exec.Cmd) (*Program, error) { return nil, errors.ErrUnsupported }

// A link is never made.
type link struct{ exited chan struct{} }

func (link) setSize(_, _ int) {}
func (link) terminate()       {}
