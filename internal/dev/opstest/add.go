package opstest

import (
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/view"
)

func Replacing(d entries.Draft, old view.Entry) entries.Draft {
	d.Supersedes = []string{old.Ref}
	return d
}
