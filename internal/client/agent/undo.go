package agent

import (
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
)

// undoOf returns what it means when turns go missing from the end of a source. A log has a record
// for a rewind. A list of messages, in a database or a document, just gets shorter.
func undoOf(src source) trail.Undo {
	switch src := src.(type) {
	case stored:
		return trail.UndoneIfReplaced
	case *document:
		if _, isLog := src.format.(spec.Journal); !isLog && src.cut == nil {
			return trail.UndoneIfCut
		}
	}
	return trail.NeverUndone
}
