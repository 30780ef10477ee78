package transfer

import (
	"bytes"
	"strings"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/decisions"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/sys/outfile"
)

// Save writes an export to a file or, if it has Files, into a folder. It replaces only
// an earlier export: anything else in the way fails with [ledger.ErrRefused], and nothing is written.
func (x Export) Save(path string) error {
	if err := outfile.CheckOutside(path, x.store); err != nil {
		return err
	}
	if x.Files != nil {
		return outfile.Folder(path, x.Format, x.Files)
	}
	return outfile.File(path, x.Data, x.wrote)
}

// wrote reports whether a file starts as an export of this format does.
func (x Export) wrote(head []byte) bool {
	switch x.Format {
	case "envelope":
		return envelope.Looks(head)
	case "md":
		first, _, _ := strings.Cut(string(head), "\n")
		return len(trail.Briefs(first)) > 0
	case "yaml":
		return bytes.HasPrefix(head, []byte("handoff:\n"))
	case "prompt":
		return string(head) == bundle.Prompt
	case "decisions":
		return decisions.IsLog(head)
	}
	f := formats.Named(x.Format)
	return f.Wrote != nil && f.Wrote(head)
}
