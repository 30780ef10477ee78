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
func Memory(ctx context.Context, l *txn.Ledger, c MemoryCommand) (MemoryReply, error) {
	command := memory.Command(c)
	transact := l.Read
	if command.Writes() {
		transact = l.Write
	}
	var reply MemoryReply
	err := transact(ctx, func(tx *txn.Tx) error {
		if err := checkAccess(tx); err != nil {
			return err
		}
		content, versions, err := planMemory(tx, command)
		if failure, ok := errors.AsType[memory.Failure](err); ok {
			reply = MemoryReply{Content: string(failure), IsError: true}
			return nil
		}
		if err != nil {
			return err
		}
		reply.Content = content
		return addVersions(tx, versions...)
	})
	if err != nil {
		return MemoryReply{}, err
	}
	return reply, nil
}

// planMemory returns the reply to a command, and the versions that would carry it out.
func planMemory(tx *txn.Tx, c memory.Command) (reply string, versions []ledger.Entry, err error) {
	reply, changes, err := memory.Run(memoryFiles{tx.Store}, c)
	if err != nil {
		return "", nil, err
	}
	for _, change := range changes {
		version, err := newVersion(tx.Secrets.Known(), change.Path, change.Text, tx.Nonce())
		if err != nil {
			return "", nil, memory.Failure("Error: " + err.Error())
		}
		versions = append(versions, version)
	}
	return reply, versions, nil
}

// memoryFiles shows the stored values to the memory tool as files.
type memoryFiles struct{ tx *store.Tx }

// Read returns the text of a file, and whether there is one.
func (m memoryFiles) Read(path string) (string, bool, error) {
	key, ok, err := m.tx.Key(path)
	if err != nil || !ok {
		return "", false, err
	}
	r, err := m.tx.Version(key)
	if err != nil {
		return "", false, err
	}
	return r.Entry.Value, true, nil
}

// Below lists the files in a folder at any depth, up to limit.
func (m memoryFiles) Below(folder string, limit int) ([]memory.File, error) {
	keys, err := m.tx.Keys(store.KeyRange{Prefix: folder + "/", Limit: limit})
	files := make([]memory.File, len(keys))
	for i, k := range keys {
		files[i] = memory.File{Path: k.Name, Size: k.Size}
	}
	return files, err
}
