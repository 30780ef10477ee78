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
	// Ask returns the reply, which may be empty or cut short.
	Ask(ctx context.Context, system, prompt string) (Reply, error)
	// TakesLimit reports whether it can be told how many tokens a reply may have.
	TakesLimit() bool
	// Name says who gets the question. It holds no key.
	Name() string
}

// A Reply is what a model said.
type Reply struct {
	Text string
	// Cut says that the model ran into its limit on tokens. Not every client tells. Some have the
	// model go on after a cut, so Text may be complete all the same.
	Cut bool
}

// A Choice is the model to ask for, and the most tokens that its reply may have.
// An empty name or a limit of 0 leaves that to the default.
type Choice struct {
	Name      string
	MaxTokens int
}

// ErrMalformed marks an answer that arrived and holds no reply that can be read.
var ErrMalformed = errors.New("the answer cannot be read")

const (
	maxAnswer = 8 << 20 // bytes
	// askTime bounds one attempt. It is long because a local model may be slow.
	askTime = 10 * time.Minute
)
