package spec

import "github.com/baton/baton/internal/core/trail"

// A Chained format is one whose client moves a session's JSON Lines file, or goes on in a new
// file that only points back to the history before it.
type Chained interface {
	// Thread returns a name that all of a session's own files share, from a path alone.
	Thread(path string) string
	// Latest returns the file in which the session that was once at path goes on, or else path.
	// Every hook asks, so it must be quick.
	Latest(path string) string
	// Chain returns the history of the session whose latest file is at path.
	Chain(path string) Chain
	// Enter tells the reader that the records which follow are those of another part.
	Enter(rec *trail.Recorder, part Part)
}

// A Chain is the files that hold a session's history.
type Chain struct {
	Parts           []Part   // in the order in which to read them; the latest file is the last
	ForkOf, Follows string   // as in [trail.Session]
	Gaps            []string // a sentence for each piece of history that is not to be had
}

// A Part is one file of a [Chain].
type Part struct {
	Path string
	// Sequel says that the file goes on from an earlier one, which may be gone.
	Sequel bool
	// Inherited says that the file is of a session that this one was forked from. If End is not 0,
	// the fork was made after so many bytes of its content.
	Inherited bool
	End       int64
}
