package opencode

import (
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// A content is a part of the agent's message in version 2.
type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
	Name string `json:"name"` // of a tool
	Time struct {
		Created int64 `json:"created"`
	} `json:"time"`
	State struct {
		progress
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		Error failure `json:"error"`
	} `json:"state"`
}

// record records c as far as it has come, and reports whether that is final.
func (c content) record(rec *trail.Recorder, key string) (final bool) {
	if c.Type == "text" {
		rec.Add(trail.Step{Kind: trail.Reply, Text: c.Text})
	}
	if c.Type != "tool" {
		return true
	}
	whole := c.asCall(key)
	whole.record(rec)
	if !whole.ended() {
		return false
	}
	// The model reaches the tools of MCP servers through a script, whose result lists them.
	for i, used := range whole.Metadata.ToolCalls {
		inner := call{key: key + "/" + strconv.Itoa(i), tool: used.Tool, output: whole.output}
		inner.Status, inner.Input = used.Status, used.Input
		if !inner.ended() {
			inner.Status, inner.cause = "error", cutShort
		}
		inner.record(rec)
	}
	return true
}

func (c content) asCall(key string) call {
	var texts []string
	for _, piece := range c.State.Content {
		texts = append(texts, piece.Text)
	}
	result := call{key: key, tool: c.Name, start: c.Time.Created, progress: c.State.progress}
	result.output = strings.Join(texts, "\n")
	if c.State.Status != "error" {
		return result
	}
	result.output = c.State.Error.Message
	switch kind := c.State.Error.Type; {
	case kind == "permission.rejected":
		result.cause, result.objection = refused, objectionIn(result.output)
	case kind == "aborted" && strings.HasPrefix(result.output, "The user declined"):
		result.cause = refused
	case kind == "aborted", kind == "tool.interrupted":
		result.cause = cutShort
	default: // it may have been copied from version 1
		result.cause, result.objection = causeIn(result.output)
	}
	return result
}

// objectionIn returns the reason for a refusal, unless the client gave it. The user's has no mark.
func objectionIn(reason string) string {
	if clientsReason().MatchString(reason) {
		return ""
	}
	return reason
}

var clientsReason = pattern.Lazy(`^(Permission denied: |Permission \S+ needs approval, |This non-interactive run )`)
