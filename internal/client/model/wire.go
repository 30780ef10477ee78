package model

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The APIs: Anthropic's Messages, and OpenAI's Chat Completions.
const (
	anthropic = "anthropic"
	openAI    = "openai"
)

// maxTokens is the limit on a reply that Anthropic's API requires. OpenAI's gets
// none, because its servers disagree on the member's name.
const maxTokens = 8192

// apiOf guesses the API from an endpoint's address.
func apiOf(u *url.URL) string {
	path := strings.TrimRight(u.Path, "/")
	switch {
	case strings.HasSuffix(path, "/chat/completions"):
		return openAI
	case strings.HasSuffix(path, "/messages"), strings.Contains(u.Host+path, anthropic):
		return anthropic
	}
	return openAI
}

// pathOf completes a base path as each vendor's own libraries do.
func pathOf(api, path string) string {
	path = strings.TrimRight(path, "/")
	switch {
	case api == anthropic && strings.HasSuffix(path, "/messages"):
		return path
	case api == anthropic:
		return strings.TrimSuffix(path, "/v1") + "/v1/messages"
	case strings.HasSuffix(path, "/chat/completions"):
		return path
	case path == "":
		return "/v1/chat/completions"
	}
	return path + "/chat/completions"
}

func setHeaders(h http.Header, api, key string) {
	h.Set("Content-Type", "application/json")
	if api == anthropic {
		h.Set("Anthropic-Version", "2023-06-01")
	}
	switch {
	case key == "":
	case api == anthropic:
		h.Set("X-Api-Key", key)
	default:
		h.Set("Authorization", "Bearer "+key)
	}
}

func encodeRequest(api, model, system, prompt string) ([]byte, error) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	req := struct {
		Model     string    `json:"model"`
		MaxTokens int       `json:"max_tokens,omitzero"`
		System    string    `json:"system,omitempty"`
		Messages  []message `json:"messages"`
	}{Model: model}
	if api == anthropic {
		req.MaxTokens = maxTokens
		req.System = system
	} else if system != "" {
		req.Messages = []message{{"system", system}}
	}
	req.Messages = append(req.Messages, message{"user", prompt})
	return json.Marshal(req, jsontext.AllowInvalidUTF8(true))
}

// decodeReply returns the text in an answer of either API, without the model's thinking.
func decodeReply(answer []byte) (string, bool) {
	var body struct {
		Content any `json:"content"`
		Choices []struct {
			Message struct {
				Content any `json:"content"`
			} `json:"message"`
		} `json:"choices"`
	}
	if err := json.Unmarshal(answer, &body, jsontext.AllowInvalidUTF8(true)); err != nil {
		return "", false
	}
	if len(body.Choices) > 0 {
		return textOf(body.Choices[0].Message.Content), true
	}
	return textOf(body.Content), body.Content != nil
}

// textOf reads content, which is a string or a list of blocks.
func textOf(content any) string {
	all, _ := content.(string)
	blocks, _ := content.([]any)
	for _, b := range blocks {
		if block, _ := b.(map[string]any); block["type"] == "text" {
			s, _ := block["text"].(string)
			all += s
		}
	}
	return all
}

// errorMessage returns the message of an error's body, or else the body.
func errorMessage(answer []byte) string {
	var body struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if err := json.Unmarshal(answer, &body); err != nil || body.Error.Message == "" {
		return string(answer)
	}
	return body.Error.Message
}
