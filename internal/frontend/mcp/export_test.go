package mcp

import (
	"testing"
	"time"
)

// WaitNoLonger makes a call give up on an answer after d, until the test ends.
func WaitNoLonger(t *testing.T, d time.Duration) {
	before := answerTimeout
	answerTimeout = d
	t.Cleanup(func() { answerTimeout = before })
}
