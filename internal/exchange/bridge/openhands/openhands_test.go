package openhands

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
)

const events = `[
{"id":1,"source":"user","action":"message","args":{"content":"Serve it."}},
{"id":2,"source":"agent","action":"run","args":{"command":"make","thought":"First, build."}},
{"id":3,"cause":2,"observation":"run","content":"no rule","extras":{"metadata":{"exit_code":2,"working_dir":"/workspace/shop"}}},
{"id":4,"source":"agent","action":"edit","args":{"path":"/workspace/shop/Makefile"}},
{"id":5,"cause":4,"observation":"edit","extras":{}},
{"id":6,"source":"agent","action":"run","args":{"command":"./serve"}},
{"id":7,"cause":6,"observation":"run","extras":{"metadata":{"exit_code":-1}}},
{"id":8,"source":"agent","action":"browse","args":{}},
{"id":9,"source":"agent","action":"run","args":{"command":"git push"}},
{"id":10,"observation":"agent_state_changed","extras":{"agent_state":"rate_limited"}}]`

func TestTrajectory(t *testing.T) {
	chattest.Reads(t, Format, chattest.File(t, events), `#
		turn Serve it.
		reply (interim) First, build.
		command make -> failed 2
		edit Makefile -> ok
		command ./serve -> running
		command git push
		stop -> limit
		left 1 actions of the kind "browse"`)
	chattest.Refuses(t, Format, chattest.File(t, `[{"action":"null","args":{}},{}]`), "event 2")
}

const runs = `{"instance_id":"one","instruction":"","history":[{"action":"message","source":"user","args":{"content":"Fix one."}}]}

{"issue":{"owner":"o","repo":"r","number":2,"title":"Two"},"git_patch":"diff --git a/x b/x\r\ndeleted file mode 100644\r\n",` +
	`"history":[{"action":"message","content":"Fix two."},{"action":"run","command":"make"},{"observation":"run","exit_code":0},{"action":"finish","thought":"Done."}]}
`

func TestResolver(t *testing.T) {
	const want = `# one
		turn (other) Fix one.
		# o/r#2
		turn (other) Fix two.
		command make -> ok
		edit -x -> ok
		reply Done.
		item goal Two
		left 1 patches, but for the names of their files`
	chattest.Reads(t, Format, chattest.File(t, runs), want)
	chattest.Reads(t, Format, chattest.File(t, "["+strings.Replace(runs, "\n", ",", 1)+"]"), want)
	chattest.Refuses(t, Format, chattest.File(t, runs+"{"), "line 4")
}

func folder(t *testing.T, changes map[string]string) string {
	files := map[string]string{
		"c/base_state.json":            `{"id":"c","leaf_event_id":"f","workspace":{"working_dir":"/w"},"secret_registry":{"K":"hush"}}`,
		"c/TASKS.json":                 `[{"title":"Index","status":"done"},{"title":"Test","notes":"twice","status":"todo"}]`,
		"c/events/.eventlog.lock":      "",
		"c/events/event-99997-a.json":  `{"kind":"MessageEvent","id":"a","source":"user","llm_message":{"content":[{"type":"text","text":"Go."}]}}`,
		"c/events/event-99998-b.json":  `{"kind":"MessageEvent","id":"b","source":"user","llm_message":{"content":"Taken back."}}`,
		"c/events/event-99999-c.json":  `{"kind":"ActionEvent","id":"c","parent_id":"a","tool_name":"terminal","tool_call_id":"1","tool_call":{"arguments":"{\"command\":\"make\"}"}}`,
		"c/events/event-100000-d.json": `{"kind":"ObservationEvent","id":"d","tool_call_id":"1","observation":{"exit_code":2}}`,
		"c/events/event-100001-e.json": `{"kind":"MessageEvent","id":"e","source":"user","sender":"parent","llm_message":{"content":"Hurry."}}`,
		"c/events/event-100002-f.json": `{"kind":"ActionEvent","id":"f","tool_name":"finish","action":{"message":"It fails."}}`,
	}
	maps.Copy(files, changes)
	return bridgetest.Folder(t, files)
}

func TestFolder(t *testing.T) {
	dir := folder(t, nil)
	for _, path := range []string{dir, dir + "/c"} {
		chattest.Reads(t, Format, path, `# c
			turn Go.
			command make -> failed 2
			turn (other) Hurry.
			reply It fails.
			item todo (closed) Index
			item todo Test (twice)
			left 1 events on branches that were left`)
	}
	chattest.Refuses(t, Format, dir+"/c/base_state.json", "name the folder")
	for cause, event := range map[string]string{`"gone" is missing`: `{"id":"a","parent_id":"gone"}`, "comes after": `{"id":"a","parent_id":"f"}`, "event-99997-a.json": "{"} {
		chattest.Refuses(t, Format, folder(t, map[string]string{"c/events/event-99997-a.json": event}), cause)
	}
}

func FuzzRead(f *testing.F) { bridgetest.Fuzz(f, Format, events, runs) }

func FuzzFolder(f *testing.F) {
	f.Add(`{"kind":"Condensation","id":"d","parent_id":"b","summary":"So far."}`)
	f.Fuzz(func(t *testing.T, event string) {
		_, err := bridgetest.Read(t, Format, folder(t, map[string]string{"c/events/event-100000-d.json": event}))
		if err != nil && !errors.Is(err, ledger.ErrInvalid) {
			t.Errorf("an error that is not the file's: %v", err)
		}
	})
}
