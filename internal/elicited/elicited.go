// Package elicited is how the MCP server has package baton open a ledger for the person
// who answers its questions, without that being public API.
package elicited

import "context"

type key struct{}

// With returns a context in which baton.Open takes the caller for the person at the client,
// if that person has allowed it. Only the client's answer to a question may use such a ledger.
func With(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// In reports whether a context is from [With].
func In(ctx context.Context) bool { return ctx.Value(key{}) != nil }
