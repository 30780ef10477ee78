package transcript

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

// A Session is a conversation, with all that its file says about it.
type Session struct {
	Client  Client
	ID, Dir string
	Start   time.Time
	Events  []Event
}

type object = map[string]any

// Write returns the session's file. Equal sessions give equal bytes.
func Write(s Session) []byte {
	w := &writer{Session: s}
	event := w.claude
	switch s.Client {
	case Codex:
		event = w.codex
		meta := object{"id": s.ID, "cwd": s.Dir, "originator": "codex_cli_rs", "source": "cli"}
		w.record(object{"type": "session_meta", "payload": meta})
	case Gemini:
		event = w.gemini
		project := fmt.Sprintf("%x", sha256.Sum256([]byte(s.Dir)))
		w.record(object{"sessionId": s.ID, "projectHash": project, "kind": "main", "startTime": s.Start})
	}
	for i, e := range s.Events {
		e.Old = cmp.Or(e.Old, placeholder)
		event(fmt.Sprintf("call_%.8s_%d", s.ID, i), e)
		if e.Reason != "" && s.Client != Claude { // only Claude Code puts it in the call's result
			event("", Event{Kind: User, Text: e.Reason})
		}
	}
	return w.out.Bytes()
}

type writer struct {
	Session
	out   bytes.Buffer
	lines int
}

func (w *writer) record(fields object) {
	w.lines++
	fields["timestamp"] = w.Start.Add(time.Duration(w.lines) * time.Second).Format("2006-01-02T15:04:05.000Z")
	encoder := json.NewEncoder(&w.out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // strings and numbers, into memory
}

// uuid returns the id of the nth line, and nil before the first.
func (w *writer) uuid(n int) any {
	if n == 0 {
		return nil
	}
	return fmt.Sprintf("%.24s%012x", w.ID, n)
}

func todos(e Event, textKey string) []object {
	var list []object
	status := "in_progress"
	for step := range strings.SplitSeq(e.Text, "\n") {
		list = append(list, object{textKey: step, "status": status})
		status = "pending"
	}
	return list
}

const placeholder = "TODO" // what an edit replaces if it names no old text

func (w *writer) claude(id string, e Event) {
	message := func(role string, content any, more object) {
		record := object{
			"type":        role,
			"uuid":        w.uuid(w.lines + 1),
			"parentUuid":  w.uuid(w.lines),
			"sessionId":   w.ID,
			"cwd":         w.Dir,
			"isSidechain": false,
			"userType":    "external",
			"message":     object{"role": role, "content": content},
		}
		maps.Copy(record, more)
		w.record(record)
	}
	call := func(tool string, input object, output string) {
		message("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}}, nil)
		result := func(content string, failed bool) {
			block := object{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed}
			message("user", []object{block}, nil)
		}
		switch {
		case e.Refused && e.Reason != "":
			result(claudeRefusal+claudeUnwritten+claudeReason+e.Reason, true)
		case e.Refused:
			result(claudeRefusal+claudeUnwritten+claudeStop, true)
			message("user", []object{{"type": "text", "text": claudeInterrupt}}, nil)
		case !e.Pending:
			result(output, e.Exit != 0)
		}
	}
	said := []object{{"type": "text", "text": e.Text}}
	switch path := w.Dir + "/" + e.Text; e.Kind {
	case User:
		message("user", e.Text, nil)
	case Agent:
		message("assistant", said, nil)
	case Command:
		if e.Exit != 0 {
			e.Output = fmt.Sprintf("Exit code %d\n%s", e.Exit, e.Output)
		}
		call("Bash", object{"command": e.Text}, e.Output)
	case Edit:
		call("Edit", object{"file_path": path, "old_string": e.Old, "new_string": e.Output},
			"The file "+path+" has been updated.")
	case Todos:
		call("TodoWrite", object{"todos": todos(e, "content")}, "Todos have been modified successfully.")
	case Limit:
		message("assistant", nil, object{
			"isApiErrorMessage": true, "error": "rate_limit",
			"message": object{"role": "assistant", "model": "<synthetic>", "content": said},
		})
	}
}

func (w *writer) codex(id string, e Event) {
	event := func(payload object) { w.record(object{"type": "event_msg", "payload": payload}) }
	item := func(payload object) { w.record(object{"type": "response_item", "payload": payload}) }
	call := func(tool string, input object, output string) {
		arguments, _ := json.Marshal(input)
		item(object{"type": "function_call", "call_id": id, "name": tool, "arguments": string(arguments)})
		if !e.Pending {
			item(object{"type": "function_call_output", "call_id": id, "output": output})
		}
	}
	switch e.Kind {
	case User:
		item(object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": e.Text}}})
		event(object{"type": "user_message", "message": e.Text})
	case Agent:
		event(object{"type": "agent_message", "message": e.Text})
		content := []object{{"type": "output_text", "text": e.Text}}
		item(object{"type": "message", "role": "assistant", "content": content})
	case Command:
		output := fmt.Sprintf("Wall time: 0.4 seconds\nProcess exited with code %d\nOutput:\n%s", e.Exit, e.Output)
		if e.Refused {
			output = codexCommandRefusal
		}
		call("exec_command", object{"cmd": e.Text, "workdir": w.Dir}, output)
	case Edit:
		removed := strings.ReplaceAll(e.Old, "\n", "\n-")
		added := strings.ReplaceAll(e.Output, "\n", "\n+")
		patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch",
			e.Text, removed, added)
		output := "Success. Updated the following files:\nM " + e.Text
		if e.Refused {
			output = codexPatchRefusal
		}
		item(object{"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch})
		item(object{"type": "custom_tool_call_output", "call_id": id, "output": output})
	case Todos:
		call("update_plan", object{"plan": todos(e, "step")}, "Plan updated")
	case Limit:
		event(object{"type": "error", "message": e.Text, "codex_error_info": "usage_limit_exceeded"})
		event(object{"type": "task_complete"})
	}
	if e.Refused {
		event(object{"type": "turn_aborted", "reason": "interrupted"})
	}
}

func (w *writer) gemini(id string, e Event) {
	// The client writes a message again, under the same id, when its call ends.
	call := func(tool string, input object, output string) {
		c := object{"id": id, "name": tool, "args": input, "status": "scheduled"}
		message := object{"id": w.uuid(w.lines), "type": "gemini", "content": "", "toolCalls": []object{c}}
		w.record(message)
		if e.Pending {
			return
		}
		status, response := "success", object{"output": output}
		if e.Refused {
			status, response = "cancelled", object{"error": geminiRefusal}
		}
		c["status"] = status
		c["result"] = []object{{"functionResponse": object{"id": id, "name": tool, "response": response}}}
		w.record(message)
		w.record(object{"id": w.uuid(w.lines), "type": "user", "content": c["result"]})
	}
	switch path := w.Dir + "/" + e.Text; e.Kind {
	case User:
		w.record(object{"id": w.uuid(w.lines), "type": "user", "content": []object{{"text": e.Text}}})
	case Agent:
		w.record(object{"id": w.uuid(w.lines), "type": "gemini", "content": e.Text})
	case Command:
		if e.Exit != 0 {
			e.Output += fmt.Sprint("\nExit Code: ", e.Exit)
		}
		call("run_shell_command", object{"command": e.Text}, "Output: "+e.Output+"\nProcess Group PGID: 4242")
	case Edit:
		call("replace", object{"file_path": path, "old_string": e.Old, "new_string": e.Output},
			"Successfully modified file: "+path+" (1 replacements).")
	case Todos:
		call("write_todos", object{"todos": todos(e, "description")}, "Successfully updated the todo list.")
	case Limit:
		w.record(object{"id": w.uuid(w.lines), "type": "error", "content": "[API Error: 429 " + e.Text + "]"})
	}
}
