package ledger

import (
	"errors"
	"fmt"
)

// The classes of error that a write can meet. Test for them with [errors.Is].
var (
	// ErrInvalid marks input that no ledger would accept.
	ErrInvalid = errors.New("invalid input")
	// ErrRefused marks a well-formed request that the rules forbid.
	ErrRefused = errors.New("refused")
	// ErrNotFound marks an id or a name that matches nothing.
	ErrNotFound = errors.New("not found")

	// ErrRunning and ErrInDoubt mark the refusals that an effect with no outcome causes.
	ErrRunning = Refusedf("running")
	ErrInDoubt = Refusedf("in doubt")
)

// classed is an error that belongs to a class without repeating its name.
type classed struct {
	class error
	text  string
}

func (e classed) Error() string { return e.text }
func (e classed) Unwrap() error { return e.class }

// Invalidf returns an error of class [ErrInvalid].
func Invalidf(format string, args ...any) error {
	return classed{ErrInvalid, fmt.Sprintf(format, args...)}
}

// Refusedf returns an error of class [ErrRefused].
func Refusedf(format string, args ...any) error {
	return classed{ErrRefused, fmt.Sprintf(format, args...)}
}

// Runningf returns an error of class [ErrRunning].
func Runningf(format string, args ...any) error {
	return classed{ErrRunning, fmt.Sprintf(format, args...)}
}

// InDoubtf returns an error of class [ErrInDoubt].
func InDoubtf(format string, args ...any) error {
	return classed{ErrInDoubt, fmt.Sprintf(format, args...)}
}

// NotFoundf returns an error of class [ErrNotFound].
func NotFoundf(format string, args ...any) error {
	return classed{ErrNotFound, fmt.Sprintf(format, args...)}
}
