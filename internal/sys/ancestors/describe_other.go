//go:build !linux && !darwin

package ancestors

import "errors"

func describe(int) (name string, parent int, err error) { return "", 0, errors.ErrUnsupported }
