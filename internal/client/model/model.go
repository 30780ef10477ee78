// Package model asks a language model that the user already has one question at
// a time. It offers the model no tools, and keeps no conversation.
package model

import (
	"context"
	"errors"
	"time"
)

// A Model answers questions. It is safe for concurrent use.
type Model interface {
	// Ask returns the text of the reply, which may be empty or cut short.
	Ask(ctx context.Context, system, prompt string) (string, error)
	// Name says who gets the question. It holds no key.
	Name() string
}

// ErrMalformed marks an answer that arrived and holds no reply that can be read.
var ErrMalformed = errors.New("the answer cannot be read")

const (
	maxAnswer = 8 << 20 // bytes
	// askTime bounds one attempt. It is long because a local model may be slow.
	askTime = 10 * time.Minute
)
