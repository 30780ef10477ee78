package where

import (
	"io"

	"github.com/baton/baton/internal/core/jsonl"
)

// ReadJSON reads a document that a client keeps beside its transcripts into v, as [jsonl.Decode] does.
// It reports false if the file is missing, broken or larger than a line of a transcript may be.
func ReadJSON(path string, v any) bool {
	content, err := Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	data, err := io.ReadAll(io.LimitReader(content, jsonl.MaxLine))
	return err == nil && jsonl.Decode(data, v)
}
