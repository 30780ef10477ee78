package prose

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// This file reads the turns by which a user moves work between agents. They say nothing of the work itself.
// Each pattern matches a whole turn, so one that says more is an ordinary request.

const (
	// batonsCommand is how the clients begin a command of baton's plugin, or a prompt of its MCP server.
	batonsCommand = `[/$](?:baton:|mcp__\w*baton__)?`
	// oneArgument is an agent or a session's id.
	oneArgument = `(?: \(MCP\))?(?: \S+(?: code| cli)?)?`
	someAgent   = `(?:claude|codex|gemini|copilot|opencode|(?:another|the (?:other|next|last)) agent)(?: code| cli)?`
	courtesy    = `(?:(?:ok|okay|now|please|can you),? )*`
	lastWord    = `(?:,? (?:please|now))?[.!?]*$`
)

var (
	pullCommand = pattern.Lazy(`(?i)^` + batonsCommand + `pull` + oneArgument + `$`)
	pullInWords = pattern.Lazy(`(?i)^` + courtesy + `(?:pick up|continue|carry on|take over) (?:from )?` +
		`(?:where ` + someAgent + ` (?:stopped|left off)|from ` + someAgent + `)` + lastWord)
	pass = pattern.Lazy(`(?i)^(?:` + batonsCommand + `pass` + oneArgument + `$|` + courtesy +
		`(?:hand(?: this| it)?(?: work| task| session)?(?: off| over)?|` +
		`pass (?:this|the) (?:work|task|session)(?: on)?)` +
		` to ` + someAgent + lastWord + `)`)
	whereOneStopped = pattern.Lazy(`(?i)\bwhere (?:did |has )?(\pL+)(?: code| cli)?(?: had| has)? ` +
		`(?:le\w+ off|stop|got|get)`)
)

// longestHandover is more bytes than any such turn has. Most turns are longer, or lack its words, and need no pattern.
const longestHandover = 100

func mayMove(turn string, words ...string) bool {
	if len(turn) > longestHandover {
		return false
	}
	turn = strings.ToLower(turn)
	for _, word := range words {
		if strings.Contains(turn, word) {
			return true
		}
	}
	return false
}

// isPullCommand reports whether a turn is only the command that pulls another session in.
func isPullCommand(turn string) bool {
	return mayMove(turn, "pull") && pullCommand().MatchString(strings.TrimSpace(turn))
}

// onlyPulls reports whether a turn only asks to go on with another agent's work.
func onlyPulls(turn string) bool {
	return isPullCommand(turn) || mayMove(turn, "where", "from") && pullInWords().MatchString(strings.TrimSpace(turn))
}

// OnlyPasses reports whether a turn only asks to hand the session to another agent.
func OnlyPasses(turn string) bool {
	return mayMove(turn, "pass", "hand") && pass().MatchString(strings.TrimSpace(turn))
}

// WhoStopped returns the word that a request has for whoever stopped, as in "pick up where Codex stopped", or "".
func WhoStopped(request string) string {
	found := whereOneStopped().FindStringSubmatch(text.Head(request, 200))
	if found == nil {
		return ""
	}
	return found[1]
}
