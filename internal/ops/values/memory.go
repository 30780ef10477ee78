package values

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/memory"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A MemoryCommand is the input of Anthropic's memory tool. Each field belongs to
// the commands named beside it.
type MemoryCommand struct {
	Command    string  `json:"command"`              // view, create, str_replace, insert, delete or rename
	Path       string  `json:"path,omitempty"`       // all but rename
	ViewRange  []int   `json:"view_range,omitempty"` // view
	FileText   *string `json:"file_text,omitzero"`   // create
	OldStr     string  `json:"old_str,omitempty"`    // str_replace
	NewStr     string  `json:"new_str,omitempty"`    // str_replace
	InsertLine *int    `json:"insert_line,omitzero"` // insert
	InsertText *string `json:"insert_text,omitzero"` // insert
	OldPath    string  `json:"old_path,omitempty"`   // rename
	NewPath    string  `json:"new_path,omitempty"`   // rename
}

// A MemoryReply is the tool's result, to be given to the model.
type MemoryReply struct {
	Content string `json:"content"`
	IsError bool   `json:"is_error"`
}

// Memory carries out one command of Anthropic's memory tool. A command that the model
// got wrong changes nothing, and gets a reply that says so, not an error. Each file is a
// [Value] whose key is its path, so all its versions are kept.
func Memory(ctx context.Context, l *txn.Ledger, c MemoryCommand) (reply MemoryReply, err error) {
	command, in := memory.Command(c), l.Read
	if command.Writes() {
		in = l.Write
	}
	err = in(ctx, func(tx *txn.Tx) error {
		if err := mayUseValues(tx); err != nil {
			return err
		}
		content, versions, err := planMemory(tx, command)
		if failure, ok := errors.AsType[memory.Failure](err); ok {
			reply = MemoryReply{Content: string(failure), IsError: true}
			return nil
		}
		if reply.Content = content; err != nil {
			return err
		}
		return addVersions(tx, versions...)
	})
	if err != nil {
		return MemoryReply{}, err
	}
	return reply, nil
}

func planMemory(tx *txn.Tx, c memory.Command) (reply string, versions []ledger.Entry, err error) {
	reply, changes, err := memory.Run(memoryFiles{tx.Store}, c)
	for _, change := range changes {
		version, err := ledger.NewVersion(change.Path, change.Text, tx.Nonce())
		if err != nil {
			return "", nil, memory.Failure("Error: " + err.Error())
		}
		versions = append(versions, version)
	}
	return reply, versions, err
}

type memoryFiles struct{ tx *store.Tx }

func (m memoryFiles) Read(path string) (string, bool, error) {
	key, ok, err := m.tx.Key(path)
	if !ok {
		return "", false, err
	}
	r, err := m.tx.Version(key)
	return r.Entry.Value, err == nil, err
}

func (m memoryFiles) Below(folder string, limit int) ([]memory.File, error) {
	keys, err := m.tx.Keys(store.KeyRange{Prefix: folder + "/", Limit: limit})
	files := make([]memory.File, len(keys))
	for i, k := range keys {
		files[i] = memory.File{Path: k.Name, Size: k.Size}
	}
	return files, err
}
