//go:build agents

package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // only literals in these tests are encoded
	}
	return string(data)
}

// requestBody holds what the tests read of a request to any of the three APIs.
type requestBody struct {
	Model    string
	Stream   bool
	Tools    []json.RawMessage
	Text     struct{ Format object }
	System   wireItems  // Anthropic
	Messages []wireItem // Anthropic
	Input    []wireItem // OpenAI
	Contents []wireItem // Gemini

	SystemInstruction wireItem // Gemini
}

// A wireItem is a message, or a block of one.
type wireItem struct {
	Type, Role, Text       string
	Content, Parts, Output wireItems
	FunctionResponse       *struct{ Response object }
}

// wireItems also accepts a bare string, which the APIs allow for one text block.
type wireItems []wireItem

func (items *wireItems) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*items = wireItems{{}}
		return json.Unmarshal(data, &(*items)[0].Text)
	}
	return json.Unmarshal(data, (*[]wireItem)(items))
}

// fromMainLoop is false for side requests, which offer no tools or, in Codex,
// prescribe the form of the answer.
func (b requestBody) fromMainLoop() bool {
	if b.Text.Format != nil {
		return false
	}
	return len(b.Tools) > 0 || slices.ContainsFunc(b.Input, func(item wireItem) bool {
		return item.Type == "additional_tools"
	})
}

func (b requestBody) conversation() request {
	system := flatten("system", slices.Concat(b.System, b.SystemInstruction.Parts))
	return append(system, flatten("", slices.Concat(b.Messages, b.Input, b.Contents))...)
}

func flatten(outerRole string, items []wireItem) request {
	var req request
	for _, item := range items {
		role := cmp.Or(item.Role, outerRole)
		switch {
		case role == "model":
			role = "assistant"
		case item.Type == "tool_result", item.Output != nil:
			role = "tool"
		}
		if item.FunctionResponse != nil {
			role, item.Text = "tool", fmt.Sprint(item.FunctionResponse.Response)
		}
		if item.Text != "" {
			req = append(req, message{role, item.Text})
		}
		req = append(req, flatten(role, slices.Concat(item.Content, item.Parts, item.Output))...)
	}
	return req
}

// A wire writes a reply in one API's format, with ids made from serial.
type wire func(w http.ResponseWriter, body requestBody, r reply, serial int)

// wireFor returns nil for anything but a request to generate.
func wireFor(r *http.Request) wire {
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
		return nil
	case path == "/v1/messages":
		return writeAnthropic
	case path == "/v1/responses":
		return writeOpenAI
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return func(w http.ResponseWriter, _ requestBody, r reply, _ int) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", encode(geminiResponse(r)))
		}
	case strings.HasSuffix(path, ":generateContent"):
		return func(w http.ResponseWriter, _ requestBody, r reply, _ int) {
			writeJSON(w, http.StatusOK, geminiResponse(r))
		}
	}
	return nil
}

func writeJSON(w http.ResponseWriter, status int, v object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(v))
}

func writeEvent(w http.ResponseWriter, kind string, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	event["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
}

func writeRateLimit(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "1")
	writeJSON(w, http.StatusTooManyRequests, object{
		"type":  "error",
		"error": object{"type": "rate_limit_error", "message": "This key has used up its allowance."},
	})
}

// writeUsageLimit says in the words of each API that a plan is used up for three hours.
func writeUsageLimit(w http.ResponseWriter) {
	const wait = 3 * time.Hour
	daily := object{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}}}
	w.Header().Set("Retry-After", fmt.Sprint(wait.Seconds()))
	writeJSON(w, http.StatusTooManyRequests, object{
		"type": "error",
		"error": object{
			"type": "usage_limit_reached", "message": "The plan is used up.", "code": http.StatusTooManyRequests,
			"resets_at": time.Now().Add(wait).Unix(), "details": []object{daily},
		},
	})
}

func writeAnthropic(w http.ResponseWriter, body requestBody, r reply, serial int) {
	// A streamed block opens empty and gets its content in one delta.
	type block struct{ whole, empty, delta object }
	var blocks []block
	stop := "end_turn"
	if r.cut {
		stop = "max_tokens"
	}
	if r.text != "" {
		blocks = append(blocks, block{
			whole: object{"type": "text", "text": r.text},
			empty: object{"type": "text", "text": ""},
			delta: object{"type": "text_delta", "text": r.text},
		})
	}
	if r.tool != "" {
		id := fmt.Sprint("toolu_", serial)
		stop = "tool_use"
		blocks = append(blocks, block{
			whole: object{"type": "tool_use", "id": id, "name": r.tool, "input": r.input},
			empty: object{"type": "tool_use", "id": id, "name": r.tool, "input": object{}},
			delta: object{"type": "input_json_delta", "partial_json": encode(r.input)},
		})
	}
	usage := object{"input_tokens": r.tokens, "output_tokens": 10}
	msg := object{
		"id": fmt.Sprint("msg_", serial), "type": "message", "role": "assistant",
		"model": body.Model, "content": []object{}, "usage": usage,
	}

	if !body.Stream {
		var content []object
		for _, b := range blocks {
			content = append(content, b.whole)
		}
		msg["content"], msg["stop_reason"] = content, stop
		writeJSON(w, http.StatusOK, msg)
		return
	}
	writeEvent(w, "message_start", object{"message": msg})
	for i, b := range blocks {
		writeEvent(w, "content_block_start", object{"index": i, "content_block": b.empty})
		writeEvent(w, "content_block_delta", object{"index": i, "delta": b.delta})
		writeEvent(w, "content_block_stop", object{"index": i})
	}
	writeEvent(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	writeEvent(w, "message_stop", object{})
}

// writeOpenAI calls tools as Codex's default models do: from a line of
// JavaScript that is given to the one custom tool, exec.
func writeOpenAI(w http.ResponseWriter, _ requestBody, r reply, serial int) {
	var items []object
	if r.text != "" {
		items = append(items, object{
			"type": "message", "id": fmt.Sprint("msg_", serial), "role": "assistant",
			"content": []object{{"type": "output_text", "text": r.text}},
		})
	}
	if r.tool != "" {
		items = append(items, object{
			"type": "custom_tool_call", "call_id": fmt.Sprint("call_", serial), "name": "exec",
			"input": fmt.Sprintf("text(await tools.%s(%s))", r.tool, encode(r.input)),
		})
	}
	id := fmt.Sprint("resp_", serial)
	writeEvent(w, "response.created", object{"response": object{"id": id}})
	for i, item := range items {
		writeEvent(w, "response.output_item.done", object{"output_index": i, "item": item})
	}
	if r.cut {
		writeEvent(w, "response.incomplete", object{"response": object{"id": id, "incomplete_details": object{"reason": "max_output_tokens"}}})
		return
	}
	writeEvent(w, "response.completed", object{"response": object{
		"id": id, "usage": object{"input_tokens": r.tokens, "output_tokens": 10, "total_tokens": r.tokens + 10},
	}})
}

func geminiResponse(r reply) object {
	var parts []object
	if r.text != "" {
		parts = append(parts, object{"text": r.text})
	}
	if r.tool != "" {
		parts = append(parts, object{"functionCall": object{"name": r.tool, "args": r.input}})
	}
	finish := "STOP"
	if r.cut {
		finish = "MAX_TOKENS"
	}
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": finish}},
		"usageMetadata": object{"promptTokenCount": r.tokens, "candidatesTokenCount": 10, "totalTokenCount": r.tokens + 10},
	}
}
