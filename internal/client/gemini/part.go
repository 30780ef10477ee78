package gemini

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// A Part is a piece of a message, in the form of Gemini's API.
type Part struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought"`
	Inline  *struct {
		Type string `json:"mimeType"`
	} `json:"inlineData"`
	Call *struct {
		ID   string         `json:"id"`
		Name string         `json:"name"`
		Args jsontext.Value `json:"args"`
	} `json:"functionCall"`
	Response *struct {
		ID       string `json:"id"`
		Response struct {
			Output string `json:"output"`
			Error  string `json:"error"`
		} `json:"response"`
	} `json:"functionResponse"`
}

// Content is the parts of a message.
type Content = jsonl.Content[Part]

func parts(value jsontext.Value) (c Content) {
	jsonl.Decode(value, &c)
	return c
}

// TextOf returns what parts say, as a message or as a tool's result.
func TextOf(c Content) string {
	var texts []string
	for _, p := range c {
		if p.Response != nil {
			texts = append(texts, p.Response.Response.Output+p.Response.Response.Error)
		} else if p.Text != "" && !p.Thought {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Attachments names the pictures and files in a message.
func Attachments(message Content) []string {
	var things []string
	for _, p := range message {
		switch {
		case p.Inline == nil:
		case strings.HasPrefix(p.Inline.Type, "image/"):
			things = append(things, trail.Picture(""))
		default:
			things = append(things, trail.File(""))
		}
	}
	return things
}

// WithoutReferenced cuts from a prompt the files that the client added for its mentions.
func WithoutReferenced(prompt string) string {
	typed, _, _ := strings.Cut(prompt, "\n--- Content from referenced ")
	return typed
}

// Unescape undoes what the client does to a hook's text.
func Unescape(injected string) string {
	return strings.ReplaceAll(strings.ReplaceAll(injected, "&lt;", "<"), "&gt;", ">")
}
