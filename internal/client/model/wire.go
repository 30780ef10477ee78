package model

import (
	"cmp"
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

// defaultMaxTokens is for Anthropic's API, which requires a limit on a reply.
const defaultMaxTokens = 8192

// completionLimit is what OpenAI's newer models want in place of max_tokens. Many other servers ignore it.
const completionLimit = "max_completion_tokens"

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

// encodeRequest gives the limit as [completionLimit] if renamed is set.
func encodeRequest(api string, model Choice, system, prompt string, renamed bool) ([]byte, error) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	req := struct {
		Model               string    `json:"model"`
		MaxTokens           int       `json:"max_tokens,omitzero"`
		MaxCompletionTokens int       `json:"max_completion_tokens,omitzero"`
		System              string    `json:"system,omitempty"`
		Messages            []message `json:"messages"`
	}{Model: model.Name}
	if renamed {
		req.MaxCompletionTokens = model.MaxTokens
	} else {
		req.MaxTokens = model.MaxTokens
	}
	if api == anthropic {
		req.MaxTokens = cmp.Or(model.MaxTokens, defaultMaxTokens)
		req.System = system
	} else if system != "" {
		req.Messages = []message{{"system", system}}
	}
	req.Messages = append(req.Messages, message{"user", prompt})
	return json.Marshal(req, jsontext.AllowInvalidUTF8(true))
}

// decodeReply returns the reply in an answer of either API, without the model's thinking.
func decodeReply(answer []byte) (Reply, bool) {
	var body struct {
		Content    any    `json:"content"`
		StopReason string `json:"stop_reason"`
		Choices    []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content any `json:"content"`
			} `json:"message"`
		} `json:"choices"`
	}
	if err := json.Unmarshal(answer, &body, jsontext.AllowInvalidUTF8(true)); err != nil {
		return Reply{}, false
	}
	if len(body.Choices) > 0 {
		first := body.Choices[0]
		return Reply{Text: textOf(first.Message.Content), Cut: isCut(first.FinishReason)}, true
	}
	return Reply{Text: textOf(body.Content), Cut: isCut(body.StopReason)}, body.Content != nil
}

// isCut reports whether a model stopped for want of tokens. A gateway may pass on the other API's word.
func isCut(reason string) bool {
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "model_context_window_exceeded":
		return true
	}
	return false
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
