//go:build !linux

package isolate

import (
	"errors"
	"os/exec"
)

var errNoNamespaces = errors.New("this system has no network namespaces")

func isolated(...string) *exec.Cmd { return &exec.Cmd{Err: errNoNamespaces} }

func finishIsolation() error { return errNoNamespaces }
