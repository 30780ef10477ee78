package claude

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// maxSaved is how much is read of the end of an output that the client saved.
const maxSaved = 1 << 20

// withSaved puts a command's output in the place of the preview that the client made of it, as far
// as the client's file is still there. A preview that stays says that it is one.
func (r reader) withSaved(call trail.Step, result string) string {
	before, preview, isPreview := strings.Cut(result, "<persisted-output>")
	if !isPreview || call.Kind != trail.Command || shell.Parse(call.Text, call.Dir).OnlyLooks() {
		return result
	}
	_, named, _ := strings.Cut(preview, "Full output saved to: ")
	named, _, _ = strings.Cut(named, "\n")
	end, whole, err := readSaved(r.Session.Path, shell.Slash(strings.TrimSpace(named)))
	switch {
	case err != nil || end == "":
		return result
	case whole:
		return before + end
	}
	return result + "\n" + end
}

// readSaved returns the end of a saved output. Any program can print a path, so the file is looked
// for only in the folder that the client keeps beside this transcript, and no link is followed out of that.
func readSaved(transcript, named string) (end string, whole bool, _ error) {
	session := strings.TrimSuffix(transcript, ".jsonl")
	name := path.Join("tool-results", path.Base(named))
	if transcript == "" || !strings.HasSuffix(named, "/"+filepath.Base(session)+"/"+name) {
		return "", false, os.ErrNotExist
	}
	folder, err := os.OpenRoot(session)
	if err != nil {
		return "", false, err
	}
	defer func() { _ = folder.Close() }()
	info, err := folder.Lstat(name)
	if err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return "", false, os.ErrNotExist
	}
	f, err := folder.Open(name)
	if err != nil {
		return "", false, err
	}
	defer func() { _ = f.Close() }()
	start := max(0, info.Size()-maxSaved)
	data, err := io.ReadAll(io.NewSectionReader(f, start, maxSaved))
	end = text.Plain(strings.ToValidUTF8(string(data), "?"))
	if start > 0 {
		_, end, _ = strings.Cut(end, "\n") // half a secret would not be recognised
	}
	return end, start == 0, err
}
