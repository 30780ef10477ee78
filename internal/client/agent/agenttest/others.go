package agenttest

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Gemini starts a Gemini CLI session in dir, as a log of updates.
func Gemini(t testing.TB, home, dir string) *Transcript {
	project := filepath.Join(home, ".gemini", "tmp", filepath.Base(dir))
	if _, err := os.Stat(project); err != nil {
		writeFile(t, filepath.Join(project, ".project_root"), dir)
	}
	id := newID()
	path := filepath.Join(project, "chats", "session-2027-01-31T09-00-"+id[:8]+".jsonl")
	s := &Transcript{ID: id, Path: path, t: t, dir: dir}
	message := func(kind string, content any) *Transcript {
		record := Object{"id": fmt.Sprint("m", s.n+1), "type": kind, "content": content}
		if kind == "gemini" {
			record["model"] = "gemini-pro"
		}
		return s.Record(record).Record(Object{"$set": Object{"lastUpdated": "2027-01-31T09:00:00Z"}})
	}
	calls := map[string]Object{}
	again := func(id string) *Transcript {
		return s.Record(Object{
			"id": "of " + id, "type": "gemini", "content": "", "model": "gemini-pro", "toolCalls": []Object{calls[id]},
		})
	}
	s.dialect = &dialect{
		user:  func(text string) *Transcript { return message("user", []Object{{"text": text}}) },
		say:   func(text string) *Transcript { return message("gemini", text) },
		limit: func() *Transcript { return message("error", "[API Error: "+tooManyRequests+"]") },
		call: func(id, tool string, input any) *Transcript {
			calls[id] = Object{"id": id, "name": tool, "args": input, "status": "scheduled"}
			return again(id)
		},
		result: func(id string, output any, failed bool, _ any) *Transcript {
			status, response := "success", Object{"output": output}
			if failed {
				status, response = "error", Object{"error": output}
			}
			if strings.HasPrefix(fmt.Sprint(output), "[Operation Cancelled]") {
				status = "cancelled"
			}
			parts := []Object{{"functionResponse": Object{"id": id, "response": response}}}
			calls[id]["status"], calls[id]["result"] = status, parts
			again(id)
			return message("user", parts)
		},
		run: func(id, command string, exit int, output string) *Transcript {
			if exit != 0 {
				output += fmt.Sprint("\nExit Code: ", exit)
			}
			output = "<untrusted_context>\nOutput: " + output + "\nProcess Group PGID: 7\n</untrusted_context>"
			return s.Call(id, "run_shell_command", Object{"command": command}).Result(id, output, false, nil)
		},
		edit: s.editBy("replace", "file_path"),
	}
	projectHash := fmt.Sprintf("%x", sha256.Sum256([]byte(dir)))
	return s.Record(Object{"sessionId": id, "projectHash": projectHash, "kind": "main"})
}

// events is the dialect that Copilot CLI and VS Code share.
func events(s *Transcript) *dialect {
	return &dialect{
		user:  func(text string) *Transcript { return s.Typed("user.message", Object{"content": text}) },
		say:   func(text string) *Transcript { return s.Typed("assistant.message", Object{"content": text}) },
		limit: func() *Transcript { return s.Typed("session.error", Object{"message": tooManyRequests}) },
		call: func(id, tool string, input any) *Transcript {
			request := Object{"toolCallId": id, "name": tool, "arguments": input}
			s.Typed("assistant.message", Object{"toolRequests": []Object{request}})
			return s.Typed("tool.execution_start", Object{"toolCallId": id, "toolName": tool, "arguments": input})
		},
		result: func(id string, output any, failed bool, _ any) *Transcript {
			data := Object{"toolCallId": id, "success": !failed}
			if failed {
				data["error"] = Object{"message": output}
			} else {
				data["result"] = Object{"content": output}
			}
			return s.Typed("tool.execution_complete", data)
		},
	}
}

// Copilot starts a Copilot CLI session in dir.
func Copilot(t testing.TB, home, dir string) *Transcript {
	id := newID()
	path := filepath.Join(home, ".copilot", "session-state", id, "events.jsonl")
	s := &Transcript{ID: id, Path: path, t: t, dir: dir}
	s.dialect = events(s)
	s.dialect.edit = s.editBy("edit", "path")
	s.dialect.run = func(id, command string, exit int, output string) *Transcript {
		output = fmt.Sprintf("%s\n<shellId: 0 completed with exit code %d>", output, exit)
		return s.Call(id, "bash", Object{"command": command}).Result(id, output, false, nil)
	}
	return s.Typed("session.start", Object{"sessionId": id, "context": Object{"cwd": dir}})
}

// VSCode starts a session in a VS Code window on dir. Its commands show no exit status.
func VSCode(t testing.TB, home, dir string) *Transcript {
	id := newID()
	workspace := filepath.Join(home, ".config", "Code", "User", "workspaceStorage", id[:8])
	folder := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
	writeFile(t, filepath.Join(workspace, "workspace.json"), fmt.Sprintf(`{"folder":%q}`, folder))
	path := filepath.Join(workspace, "GitHub.copilot-chat", "transcripts", id+".jsonl")
	s := &Transcript{ID: id, Path: path, t: t, dir: dir}
	s.dialect = events(s)
	s.dialect.edit = s.editBy("replace_string_in_file", "filePath")
	s.dialect.run = func(id, command string, _ int, output string) *Transcript {
		return s.Call(id, "run_in_terminal", Object{"command": command}).Result(id, output, false, nil)
	}
	return s.Typed("session.start", Object{"sessionId": id, "vscodeVersion": "1.110.0"})
}

// Cursor starts a Cursor session in dir. It writes no results.
func Cursor(t testing.TB, home, dir string) *Transcript {
	id := newID()
	folder := strings.Trim(regexp.MustCompile(`[^a-zA-Z0-9]+`).ReplaceAllString(dir, "-"), "-")
	path := filepath.Join(home, ".cursor", "projects", folder, "agent-transcripts", id, id+".jsonl")
	s := &Transcript{ID: id, Path: path, t: t, dir: dir}
	message := func(role string, block Object) *Transcript {
		return s.Record(Object{"role": role, "message": Object{"content": []Object{block}}})
	}
	s.dialect = &dialect{
		user: func(text string) *Transcript {
			text = "<user_info>OS: linux</user_info>\n<user_query>\n" + text + "\n</user_query>"
			return message("user", Object{"type": "text", "text": text})
		},
		say: func(text string) *Transcript {
			return message("assistant", Object{"type": "text", "text": text + "\n\n[REDACTED]"})
		},
		limit: func() *Transcript {
			return s.Record(Object{"type": "turn_ended", "status": "error", "error": tooManyRequests})
		},
		call: func(_, tool string, input any) *Transcript {
			return message("assistant", Object{"type": "tool_use", "name": tool, "input": input})
		},
		result: func(string, any, bool, any) *Transcript { return s },
		run: func(id, command string, _ int, _ string) *Transcript {
			return s.Call(id, "Shell", Object{"command": command})
		},
		edit: s.editBy("StrReplace", "path"),
	}
	return s
}

// Pi starts a pi session in dir. An entry's id is "e" and the number of its line.
func Pi(t testing.TB, home, dir string) *Transcript {
	id := newID()
	folder := "--" + strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(dir, "/")) + "--"
	path := filepath.Join(home, ".pi", "agent", "sessions", folder, "2027-01-31T09-00-00-000Z_"+id+".jsonl")
	s := &Transcript{ID: id, Path: path, t: t, dir: dir}
	message := func(m Object) *Transcript {
		id, parent := fmt.Sprint("e", s.n+1), fmt.Sprint("e", s.n)
		return s.Record(Object{"type": "message", "id": id, "parentId": parent, "message": m})
	}
	s.dialect = &dialect{
		user: func(text string) *Transcript { return message(Object{"role": "user", "content": text}) },
		say: func(text string) *Transcript {
			content := []Object{{"type": "text", "text": text}}
			return message(Object{"role": "assistant", "content": content, "stopReason": "stop"})
		},
		limit: func() *Transcript {
			return message(Object{"role": "assistant", "stopReason": "error", "errorMessage": tooManyRequests})
		},
		call: func(id, tool string, input any) *Transcript {
			content := []Object{{"type": "toolCall", "id": id, "name": tool, "arguments": input}}
			return message(Object{"role": "assistant", "content": content, "stopReason": "toolUse"})
		},
		result: func(id string, output any, failed bool, _ any) *Transcript {
			content := []Object{{"type": "text", "text": output}}
			return message(Object{"role": "toolResult", "toolCallId": id, "content": content, "isError": failed})
		},
		run: func(id, command string, exit int, output string) *Transcript {
			if exit != 0 {
				output += fmt.Sprint("\n\nCommand exited with code ", exit)
			}
			return s.Call(id, "bash", Object{"command": command}).Result(id, output, exit != 0, nil)
		},
		edit: s.editBy("edit", "path"),
	}
	return s.Record(Object{"type": "session", "version": 3, "id": id, "cwd": dir})
}

// Aider starts a chat in the history of dir. It has no ID, and no calls but
// [Transcript.Run] and [Transcript.Edit].
func Aider(t testing.TB, dir string, start time.Time) *Transcript {
	s := &Transcript{Path: filepath.Join(dir, ".aider.chat.history.md"), t: t}
	program := func(text string) *Transcript { return s.Raw("> " + text + "  \n") }
	s.dialect = &dialect{
		user: func(text string) *Transcript {
			return s.Raw("\n#### " + strings.ReplaceAll(text, "\n", "  \n#### ") + "  \n")
		},
		say: func(text string) *Transcript {
			return s.Raw("\n" + text + "\n\n> Tokens: 2k sent, 9 received.  \n")
		},
		limit: func() *Transcript { return program("litellm.APIError: " + tooManyRequests) },
		edit:  func(_, path string) *Transcript { return program("Applied edit to " + filepath.Clean(path)) },
		run:   func(_, command string, _ int, _ string) *Transcript { return program("Running " + command) },
	}
	const banner = "> Aider v0.86.2  \n> Model: sonnet with diff edit format  \n"
	return s.Raw("\n# aider chat started at " + start.Format(time.DateTime) + "\n\n" + banner)
}
