//go:build unix && agents

package e2e

import "testing"

// It needs Node.js, and sdk/js built with its modules installed.
func TestTheManualsJavaScriptRuns(t *testing.T) { tryExamples(t, javascriptExamples) }
