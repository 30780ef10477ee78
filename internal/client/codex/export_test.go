package codex

// What a test needs to write the approvals that Codex would.
var (
	HookHash   = hookHash
	HookEvents = hooks.Events
)
