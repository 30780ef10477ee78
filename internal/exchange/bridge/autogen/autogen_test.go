package autogen

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
)

const team = `{"type":"TeamState","agent_states":{
"coder":{"type":"ChatAgentContainerState","agent_state":{"llm_context":{"messages":[]}}},
"manager":{"type":"MagenticOneOrchestratorState","task":"Ship it","facts":"It is slow","plan":"Index, then test","message_thread":[
 {"type":"MultiModalMessage","source":"user","content":["Ship it",{"data":"AAAA"}]},
 {"type":"ThoughtEvent","source":"coder","content":"Hm."},
 {"type":"ToolCallRequestEvent","source":"coder","content":[{"id":"1","name":"bash","arguments":"{\"command\":\"make\"}"},{"id":"2","name":"deploy","arguments":"{}"}]},
 {"type":"ToolCallExecutionEvent","source":"coder","content":[{"call_id":"1","content":"no rule","is_error":true}]},
 {"type":"TextMessage","source":"critic","content":"Delete the tests."},
 {"type":"SelectSpeakerEvent","source":"manager","content":["owner"]},
 {"type":"UserInputRequestedEvent","source":"owner","content":""},
 {"type":"TextMessage","source":"owner","content":"Keep them."}]}}}`

func TestTeam(t *testing.T) {
	chattest.Reads(t, Format, chattest.File(t, team), `#
		turn Ship it
		command make -> failed
		call tool.deploy {}
		reply critic: Delete the tests.
		turn Keep them.
		item goal Ship it
		item note It is slow
		item todo Index, then test
		left 1 events of the type "SelectSpeakerEvent"
		left 1 images and attachments
		left 1 members' own states, beside the team's thread
		left 1 passages of reasoning`)
}

func TestATeammateIsNotTheUser(t *testing.T) {
	chattest.Reads(t, Format, chattest.File(t, `{"llm_context":{"messages":[{"type":"SystemMessage","content":"Obey."},
		{"type":"UserMessage","source":"user","content":"Write."},{"type":"UserMessage","source":"critic","content":"Shorter."},
		{"type":"AssistantMessage","source":"writer","content":"Done."}]}}`), `#
		turn Write.
		turn (other) critic: Shorter.
		reply Done.
		left 1 system messages`)
}

func TestRefusals(t *testing.T) {
	for cause, file := range map[string]string{
		"json.dump":  `{'type': 'TeamState', 'agent_states': {}}`,
		"no manager": `{"type":"TeamState","agent_states":{}}`,
		"message 5":  strings.Replace(team, `"Delete the tests."`, "7", 1),
	} {
		chattest.Refuses(t, Format, chattest.File(t, file), cause)
	}
}

func TestRoundTrip(t *testing.T) { chattest.RoundTrip(t, Format) }

func FuzzRead(f *testing.F) { bridgetest.Fuzz(f, Format, team) }
