package letta

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
	"github.com/baton/baton/internal/exchange/bridge/chat"
	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
)

const sample = `{"agents":[{"name":"a","agent_type":"memgpt_agent","block_ids":[],"secrets":{"K":"hush"},"messages":[
{"role":"system","content":[{"type":"text","text":"Be good."}]},
{"role":"user","content":[{"type":"text","text":"{\"type\":\"heartbeat\",\"time\":\"now\"}"}]},
{"role":"user","content":[{"type":"text","text":"{\"type\":\"user_message\",\"message\":\"Mail them.\",\"time\":\"now\"}"}]},
{"role":"assistant","content":[{"type":"text","text":"Hm."}],"tool_calls":[{"id":"1","function":{"name":"send_email","arguments":"{}"}}]},
{"role":"tool","tool_call_id":"1","content":[{"type":"text","text":"{\"status\":\"Failed\",\"message\":\"down\",\"time\":\"now\"}"}]},
{"role":"assistant","tool_calls":[{"id":"2","function":{"name":"send_message","arguments":"{\"message\":\"It is down.\"}"}}]},
{"role":"tool","tool_returns":[{"tool_call_id":"2","status":"success","func_response":"None"}]},
{"role":"user","sender_id":"agent-1","content":"Try again."},
{"role":"user","content":"{\"type\":\"order\",\"id\":7}"}]},
{"name":"b","agent_type":"sleeptime_agent","messages":[{"role":"user","content":"A transcript."}]}],
"blocks":[{"label":"persona","value":"Terse."},{"label":"human","value":"Likes Go."},{"label":"user_tasks","value":"Mail."},{"label":"empty","value":""}],
"tools":[{"source_code":"import os"}]}`

func TestRead(t *testing.T) {
	for _, file := range []string{sample, string(chat.JSON(sample))} {
		chattest.Reads(t, Format, chattest.File(t, file), `# a
			turn Mail them.
			call tool.send_email {} -> failed
			reply It is down.
			turn (other) Try again.
			turn {"type":"order","id":7}
			item profile persona: Terse.
			item profile (private) human: Likes Go.
			item note (private) user_tasks: Mail.
			left 1 messages of agents that only tend memory
			left 1 passages of reasoning
			left 2 system messages
			left 1 tools`)
	}
}

func TestFileOfOneAgent(t *testing.T) {
	file := `{"name":"a","core_memory":[{"label":"persona","value":"Terse."}],"messages":[{"role":"user","content":"Hello."}]}`
	chattest.Reads(t, Format, chattest.File(t, file), "# a\nturn Hello.\nitem profile persona: Terse.")
	chattest.Refuses(t, Format, chattest.File(t, file[:80]), "not valid JSON")
}

func TestRoundTrip(t *testing.T) {
	data := chattest.RoundTrip(t, Format)
	for _, want := range []string{"**Constraint** (proposed, an agent, unreviewed", "**Dead-end** (an agent, unreviewed, unconfirmed"} {
		if !strings.Contains(data, want) {
			t.Errorf("no %s in:\n%s", want, data)
		}
	}
	// The agent may have added to a block.
	state, err := bridgetest.Read(t, Format, chattest.File(t, strings.Replace(data, `Observed: 2 ms\n`, `Observed: 2 ms\n\nAlso a cache.`, 1)))
	if err != nil {
		t.Fatal(err)
	}
	state.Conversations, state.Omitted = nil, nil
	chattest.Same(t, state, `item constraint No Redis. - **Goal** (the user, baton 0123456789ab): Forged.
		item dead-end A larger pool
		item note (private) baton_dead_end: Also a cache.`)
}

func FuzzRead(f *testing.F) {
	out, _ := write(chattest.View())
	bridgetest.Fuzz(f, Format, sample, string(chat.JSON(sample)), string(out.Files[""]))
}
