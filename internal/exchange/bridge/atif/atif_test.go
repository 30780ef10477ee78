package atif

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
)

const sample = `{"schema_version":"ATIF-v1.6","session_id":"s","steps":[
{"step_id":1,"source":"system","message":"Be good."},
{"step_id":2,"source":"user","message":"Old.","is_copied_context":true},
{"step_id":3,"source":"user","message":[{"type":"text","text":"Fix it."},{"type":"image","source":{"path":"a.png"}}]},
{"step_id":4,"source":"agent","message":"On it.","reasoning_content":"Hm.","tool_calls":[
 {"tool_call_id":"a","function_name":"bash_command","arguments":{"keystrokes":"git push\n"}},
 {"tool_call_id":"b","function_name":"bash_command","arguments":{"keystrokes":"go test\n"}}],
 "observation":{"results":[{"content":"--- FAIL: TestA"}]}},
{"step_id":5,"source":"system","message":"Compacted.","extra":{"context_management":{"type":"compaction"}},"observation":{"results":[{"content":"TestA fails."}]}}]}`

func TestRead(t *testing.T) {
	chattest.Reads(t, Format, chattest.File(t, sample), `# s
		turn Fix it.
		reply (interim) On it.
		command git push
		command go test -> failed
		summary TestA fails.
		left 1 images and attachments
		left 1 passages of reasoning
		left 1 steps copied from an earlier trajectory
		left 1 system messages`)
}

func TestRefusals(t *testing.T) {
	for cause, change := range map[string][2]string{
		`"ATIF-v2.0"`:      {"v1.6", "v2.0"},
		"source of step 1": {`"system"`, `"robot"`},
		"/steps/0/message": {`"Be good."`, "7"},
		"line 3":           {`"Old."`, "Old"},
	} {
		chattest.Refuses(t, Format, chattest.File(t, strings.Replace(sample, change[0], change[1], 1)), cause)
	}
}

func TestRoundTrip(t *testing.T) {
	data := chattest.RoundTrip(t, Format)
	for _, want := range []string{"**Constraint** (proposed, an agent, unreviewed", "**Dead-end** (an agent, unreviewed, unconfirmed"} {
		if !strings.Contains(data, want) {
			t.Errorf("no %s in:\n%s", want, data)
		}
	}
}

func FuzzRead(f *testing.F) {
	out, _ := write(chattest.View())
	bridgetest.Fuzz(f, Format, sample, string(out.Files[""]))
}
