package vscode

import "github.com/baton/baton/internal/core/pattern"

// cannedText matches the editor's news of a terminal, and the texts that its buttons send.
var cannedText = pattern.Lazy(`^\[Terminal [^\]\n]*notification: |^@agent (Try Again$|(Continue|Pause): ")`)

func canned(message string) bool { return cannedText().MatchString(message) }
