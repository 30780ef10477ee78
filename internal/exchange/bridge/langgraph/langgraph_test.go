package langgraph

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
	"github.com/baton/baton/internal/exchange/bridge/chat"
	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
)

const schema = `
CREATE TABLE checkpoints (thread_id TEXT, checkpoint_ns TEXT DEFAULT '', checkpoint_id TEXT, parent_checkpoint_id TEXT, type TEXT, checkpoint BLOB, metadata BLOB);
CREATE TABLE writes (thread_id TEXT, checkpoint_ns TEXT DEFAULT '', checkpoint_id TEXT, task_id TEXT, idx INTEGER, channel TEXT, type TEXT, value BLOB);`

func saved(thread, id, parent, kind, data string) []any {
	return []any{`INSERT INTO checkpoints VALUES (?, '', ?, nullif(?, ''), ?, ?, '{"counters_since_delta_snapshot":{"files":[1,1]}}')`, thread, id, parent, kind, []byte(data)}
}

func written(id, channel, data string) []any {
	return []any{`INSERT INTO writes VALUES ('t', '', ?, 'task', 0, ?, 'json', ?)`, id, channel, data}
}

func js(class, fields string) string {
	return fmt.Sprintf(`{"lc":1,"type":"constructor","id":["langchain_core","messages","%sMessage"],"kwargs":{%s}}`, class, fields)
}

var jsCheckpoint = `{"channel_values":{"score":3,"branch:to:a":1,"todos":[{"content":"Sort","status":"pending"}],"messages":[` + strings.Join([]string{
	js("System", `"content":"Obey."`), js("Human", `"content":"Fix it."`), js("Human", `"content":"Found it.","name":"scout"`),
	js("AI", `"content":[{"type":"thinking"}],"tool_calls":[{"id":"1","name":"bash","args":{"command":"make"}},{"id":"2","name":"deploy","args":{}}]`),
}, ",") + `]}}`

func TestJavaScript(t *testing.T) {
	chattest.Reads(t, Format, chattest.Database(t, schema,
		saved("old", "0", "", "json", `{"channel_values":{"todos":["Not the task's"],"chat":[{"role":"user","content":"Hello."}]}}`),
		saved("t", "1", "", "pickle", "an earlier one is not read"), saved("t", "2", "1", "json", jsCheckpoint),
		written("2", "messages", js("Tool", `"tool_call_id":"1","status":"error","content":"no rule"`)),
		written("2", "__interrupt__", `[{"value":"Deploy?"}]`),
		saved("sealed", "3", "", "msgpack+aes", "x"),
	), `# old
		turn Hello.
		# t
		turn Fix it.
		turn (other) scout: Found it.
		command make -> failed
		call tool.deploy {}
		question Deploy?
		item todo Sort
		left 1 passages of reasoning
		left 1 system messages
		left 1 threads with a row that is encrypted
		left 1 values of the channel "score"
		left 1 values of the channel "todos"`)
}

func str(s string) string { return string([]byte{0xd9, byte(len(s))}) + s }

func ext(code byte, body string) string {
	return string([]byte{0xc8, byte(len(body) >> 8), byte(len(body)), code}) + body
}

func py(kind, content string) string {
	return ext(5, "\x94"+str("langchain_core.messages")+str("Class")+"\x82"+str("type")+str(kind)+str("content")+str(content)+str("model_validate_json"))
}

var pyCheckpoint = "\x81" + str("channel_values") + "\x81" + str("messages") + ext(7, "\x92"+py("human", "Fix it.")+py("ai", "Done."))

func TestPython(t *testing.T) {
	chattest.Reads(t, Format, chattest.Database(t, schema, saved("t", "1", "", "msgpack", pyCheckpoint)), "# t\nturn Fix it.\nreply Done.")
	chattest.Refuses(t, Format, chattest.Database(t, schema, saved("t", "1", "", "msgpack", pyCheckpoint[:40])), `thread "t", checkpoint "1": its MessagePack ends`)
	chattest.Refuses(t, Format, chattest.Database(t, schema, saved("t", "1", "", "pickle", "cos\nsystem")), "pickled")
}

func TestDeltaChannels(t *testing.T) {
	const bare = `{"channel_values":{},"channel_versions":{"messages":1,"files":1}}`
	rows := [][]any{
		saved("t", "1", "0", "json", `{"channel_values":{"messages":{"lc":2,"type":"delta_snapshot","value":["First.",{"role":"user","content":"Gone.","id":"g"}]}}}`),
		written("1", "messages", `[{"role":"assistant","content":"Draft.","id":"a"},`+js("Remove", `"id":"g"`)+`]`),
		saved("t", "2", "1", "json", bare), written("2", "messages", `"On a branch that was left."`),
		saved("t", "3", "1", "json", bare), written("3", "messages", js("AI", `"content":"Final.","id":"a"`)),
		saved("t", "4", "3", "json", bare),
	}
	const left = "\n" + `left 1 values that only the graph's reducer can rebuild, of the delta channel "files"`
	chattest.Reads(t, Format, chattest.Database(t, schema, rows...), "# t\nturn First.\nreply Final."+left)
	chattest.Reads(t, Format, chattest.Database(t, schema, append(rows, written("4", "messages", `{"__overwrite__":[["user","Anew."]]}`))...), "# t\nturn Anew."+left)
	chattest.Refuses(t, Format, chattest.Database(t, schema, rows[1:]...), `the delta channel "messages" cannot be rebuilt`)
	chattest.Refuses(t, Format, chattest.Database(t, schema, saved("t", "1", "1", "json", bare)), "cannot be rebuilt")
}

func TestStore(t *testing.T) {
	chattest.Reads(t, Format, chattest.Database(t, `CREATE TABLE store (prefix, key, value, created_at TIMESTAMP, updated_at TIMESTAMP);
		INSERT INTO store VALUES ('users.1', 'food', CAST('{"likes":"figs","n":2}' AS BLOB), NULL, '2027-01-31 09:00:00'), ('a', 'b', 'x', NULL, NULL)`),
		"item note (private) users.1/food: likes: figs; n: 2\nleft 1 items of the store that are not JSON objects")
}

func TestUnpack(t *testing.T) {
	for data, want := range map[string]string{
		"\x98\x7f\xff\xcd\x01\x00\xd1\xff\x00\xd3\xff\xff\xff\xff\xff\xff\xff\xfe\xca\x3f\xc0\x00\x00\xc3\xc0": "[127,-1,256,-256,-2,1.5,true,null]",
		"\xde\x00\x01\x07\xdc\x00\x02\xa1a\xc4\x01b":                                                           `{"7":["a",null]}`,
		"\x92\xcb\x7f\xf8\x00\x00\x00\x00\x00\x00\xd4\x06\xc1":                                                 "[null,null]",
		ext(2, "\x93\xa1m"+str("Overwrite")+"\x81"+str("value")+"\x90"):                                        `{"__overwrite__":[]}`,
		"\xdd\xff\xff\xff\xff": "too soon",
		"\xc0\xc0":             "after its end",
		"\xc1":                 "not MessagePack",
		strings.Repeat("\x91", 150) + ext(7, strings.Repeat("\x91", 150)): "levels deep",
	} {
		v, err := unpack([]byte(data))
		if got := string(chat.JSON(v)); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%x gave %s and the error %v, want %s", data, got, err, want)
		}
	}
	if _, err := (&unpacker{data: []byte("\x92\xc0" + ext(7, "\x92\xc0\xc0")), left: new(5)}).whole(0); !errors.Is(err, errTooMany) {
		t.Errorf("the limit on values does not reach into extensions: %v", err)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add([]byte(pyCheckpoint))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := unpack(data); err == nil {
			if _, err := unpack(data[:len(data)-1]); err == nil {
				t.Error("it is whole without its last byte too")
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("json", jsCheckpoint, `["user","Go."]`)
	f.Add("msgpack", pyCheckpoint, `[{},[]]`)
	f.Fuzz(func(t *testing.T, kind, data, write string) {
		_, err := bridgetest.Read(t, Format, chattest.Database(t, schema, saved("t", "1", "", kind, data), written("1", "messages", write)))
		if err != nil && !errors.Is(err, ledger.ErrInvalid) {
			t.Errorf("an error that is not the file's: %v", err)
		}
	})
}
