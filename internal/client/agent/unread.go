package agent

import (
	"bytes"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// An Unread is a file in which a client keeps sessions, in a form that baton does not understand.
type Unread struct {
	Client   string
	Path     string
	Modified time.Time
}

// sampleSize is how much of a file is looked at to tell whether it is a stub.
const sampleSize = 256 << 10

// unrecognizedFile returns a file in which no session was recognised as an [Unread], unless it is
// a stub, or nothing ties it to one of roots. A database holds the sessions of every folder.
func unrecognizedFile(c Client, path string, roots []string) (Unread, bool) {
	const onePage = 4096 // a database with no tables is no larger
	f, err := open(path)
	if err != nil {
		return Unread{}, false
	}
	defer f.close()
	unread := Unread{Client: c.Name, Path: path, Modified: f.modified()}
	if isDatabase(c.Format, path) {
		return unread, f.info.Size() > onePage || f.info.Size() > 0 && !f.isDatabase() || hasLog(path)
	}
	sample := f.start(sampleSize)
	isHere := func(root string) bool {
		return filedUnder(c, trail.Session{Path: path}, root) || bytes.Contains(sample, []byte(root+`"`))
	}
	return unread, slices.ContainsFunc(roots, isHere) && unexplained(c, sample) > 0
}

// hasLog reports whether a database has writes in its log.
func hasLog(path string) bool {
	f, err := open(path + "-wal")
	if err != nil {
		return false
	}
	defer f.close()
	return f.info.Size() > 0
}

// emptySession returns a session without steps as an [Unread], if it has more records than
// a client writes before the first message.
func emptySession(c Client, p Preview) (Unread, bool) {
	const mostInStub = 20
	if isDatabase(c.Format, p.Path) || c.InWorktree {
		return Unread{}, false
	}
	f, err := open(p.Path)
	if err != nil {
		return Unread{}, false
	}
	defer f.close()
	if _, isDocument := outline(f); isDocument {
		return Unread{}, false
	}
	return Unread{Client: c.Name, Path: p.Path, Modified: p.Modified}, unexplained(c, f.start(sampleSize)) > mostInStub
}

// unexplained counts the lines of sample that are neither in the client's format, nor its bookkeeping,
// nor a record that is still being written.
func unexplained(c Client, sample []byte) (n int) {
	keeper, keeps := c.Format.(spec.Bookkeeper)
	lines := jsonl.NewReader(bytes.NewReader(sample))
	for {
		line, err := lines.Next()
		if err != nil {
			return n
		}
		data := bytes.TrimSpace(line.Data)
		unfinished := !line.Ended && bytes.HasPrefix(data, []byte("{")) && !bytes.HasSuffix(data, []byte("}"))
		known := c.Format.Recognizes(data) || keeps && keeper.IsBookkeeping(data)
		if len(data) > len("{}") && !unfinished && !known {
			n++
		}
	}
}
