package agent

import (
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
)

// undoOf returns what it means when turns go missing from the end of a source. A list of messages,
// in a database or a document, gets shorter at a rewind. Most logs get a record for it.
func undoOf(c Client, src source) trail.Undo {
	switch src := src.(type) {
	case stored:
		return trail.UndoneIfReplaced
	case *chat:
		if src.cleared {
			return trail.NeverUndone
		}
		return trail.UndoneIfReplaced
	case *document:
		if _, isLog := src.format.(spec.Journal); !isLog && src.cut == nil {
			return trail.UndoneIfCut
		}
	}
	return c.Undo
}
