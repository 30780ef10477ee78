package moving

import (
	"errors"
	"fmt"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/ops"
)

// fileError words an error that kept the file at path from being used. verb is what was
// to be done with it, such as "imported".
func fileError(err error, path, verb string) error {
	err = fmt.Errorf("nothing was %s from %s: %w", verb, path, err)
	if errors.Is(err, ops.ErrInvalid) {
		return command.WithStatus(command.Failed, err) // the file is at fault, so this is not a usage error
	}
	return err
}
