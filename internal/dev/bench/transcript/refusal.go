package transcript

import "strings"

// What the clients record when the user turns a call down.
const (
	claudeRefusal   = "The user doesn't want to proceed with this tool use. "
	claudeUnwritten = "The tool use was rejected (eg. if it was a file edit, " +
		"the new_string was NOT written to the file). "
	claudeReason    = "To tell you how to proceed, the user said:\n"
	claudeStop      = "STOP what you are doing and wait for the user to tell you how to proceed."
	claudeInterrupt = "[Request interrupted by user for tool use]"

	codexCommandRefusal = "exec command rejected by user"
	codexPatchRefusal   = "patch rejected by user"

	geminiRefusal = "[Operation Cancelled] Reason: User denied execution."
)

// isRefusal reports whether the result of a call says that the user turned it down.
func isRefusal(result string) bool {
	switch result {
	case codexCommandRefusal, codexPatchRefusal, geminiRefusal:
		return true
	}
	return strings.HasPrefix(result, claudeRefusal)
}
