package langgraph

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// A thread is one of the top graph.
type thread struct {
	reader
	id, latest string
}

type checkpoint struct {
	parent, time     string
	values, versions map[string]any
	deltas           map[string]any // by the names of the channels that are kept as their writes
}

func (t thread) fault(id string, err error) error {
	if _, ok := errors.AsType[sealed](err); ok || err == nil {
		return err
	}
	return t.source.Invalidf("%s, %s: %v", chat.Named("thread", t.id), chat.Named("checkpoint", id), err)
}

// checkpoint returns nil if there is none with the id.
func (t thread) checkpoint(id string) (c *checkpoint, err error) {
	var parent, kind string
	var data, metadata []byte
	err = t.each(`SELECT coalesce(parent_checkpoint_id, ''), coalesce(type, ''), substr(CAST(checkpoint AS BLOB), 1, ?1), substr(CAST(metadata AS BLOB), 1, ?1)
		FROM checkpoints WHERE thread_id = ?2 AND checkpoint_ns = '' AND checkpoint_id = ?3`,
		[]any{maxRow + 1, t.id, id}, []any{&parent, &kind, &data, &metadata}, func() error {
			v, err := decode(kind, data)
			all, _ := v.(map[string]any)
			var meta struct {
				Deltas map[string]any `json:"counters_since_delta_snapshot"`
			}
			jsonl.Decode(metadata, &meta)
			c = &checkpoint{parent: parent, deltas: meta.Deltas}
			c.time, _ = all["ts"].(string)
			c.versions, _ = all["channel_versions"].(map[string]any)
			if c.values, _ = all["channel_values"].(map[string]any); c.values == nil {
				err = cmp.Or(err, errors.New("it has no channel_values"))
			}
			return t.fault(id, err)
		})
	return c, err
}

// writes returns what the tasks that followed a checkpoint wrote to a channel.
func (t thread) writes(id, channel string) (values []any, err error) {
	if !t.has("writes", "channel") {
		return nil, nil
	}
	var kind string
	var data []byte
	err = t.each(`SELECT coalesce(type, ''), substr(CAST(value AS BLOB), 1, ?) FROM writes
		WHERE thread_id = ? AND checkpoint_ns = '' AND checkpoint_id = ? AND channel = ? ORDER BY task_id, idx`,
		[]any{maxRow + 1, t.id, id, channel}, []any{&kind, &data}, func() error {
			v, err := decode(kind, data)
			values = append(values, v)
			return t.fault(id, err)
		})
	return values, err
}

// messages returns a channel of messages as it stands, with the writes of tasks that ended after
// the latest checkpoint. A delta channel is rebuilt from the nearest ancestor that has its value.
func (t thread) messages(c *checkpoint, channel string) ([]any, error) {
	var steps [][]any // the newest first
	seen := map[string]bool{}
	for id := t.latest; ; {
		writes, err := t.writes(id, channel)
		if err != nil {
			return nil, err
		}
		steps, seen[id] = append(steps, writes), true
		if c.values[channel] != nil || c.versions[channel] == nil || c.parent == "" {
			break
		}
		id = c.parent
		if c, err = t.checkpoint(id); err != nil {
			return nil, err
		}
		if c == nil || seen[id] {
			return nil, t.fault(id, errors.New("it is gone, and "+chat.Named("the delta channel", channel)+" cannot be rebuilt without it"))
		}
	}
	var h history
	h.apply(c.values[channel])
	for _, writes := range slices.Backward(steps) {
		for _, w := range writes {
			h.apply(w)
		}
	}
	return h.list, nil
}

// conversation returns the name of the channel that holds it.
func (c *checkpoint) conversation() string {
	for _, name := range slices.Sorted(maps.Keys(c.values)) {
		if c.versions["messages"] == nil && c.values["messages"] == nil && isMessages(c.values[name]) {
			return name
		}
	}
	return "messages"
}

// read adds nothing of a thread that is sealed. Only the last thread is the task's, and so only its todos are.
func (t thread) read(last bool) error {
	c, err := t.checkpoint(t.latest)
	if err != nil || c == nil {
		return cmp.Or(err, t.fault(t.latest, errors.New("its id is not text")))
	}
	channel := c.conversation()
	list, err1 := t.messages(c, channel)
	failures, err2 := t.writes(t.latest, "__error__")
	interrupts, err3 := t.writes(t.latest, "__interrupt__")
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	log := chat.New(t.State, t.id)
	for _, v := range list {
		var m message
		switch given := fields(v); {
		case v == nil:
		case given == nil || t.source.Decode(string(chat.JSON(given)), 1, &m) != nil:
			t.Leave(1, "values among the messages that are none")
		default:
			log.Add(m.neutral(role(given), &t.Left))
		}
	}
	for _, v := range failures {
		log.Fail("", words(member(v, "message")))
	}
	for _, v := range interrupts {
		if several, ok := v.([]any); ok && len(several) > 0 {
			v = several[0]
			t.Leave(len(several)-1, "further interrupts")
		}
		log.Ask(words(member(v, "value")))
	}
	log.Saved(t.Time(c.time))
	t.channels(c, channel, last)
	return nil
}

// member returns that of an object, or else the value itself.
func member(v any, name string) any {
	if object, _ := v.(map[string]any); object[name] != nil {
		return object[name]
	}
	return v
}

// channels adds a list of todos or a plan, and names the channels that are left.
func (t thread) channels(c *checkpoint, conversation string, last bool) {
	for _, name := range slices.Sorted(maps.Keys(c.values)) {
		v := c.values[name]
		if name == conversation || v == nil || name == "__pregel_tasks" || strings.Contains(name, ":") { // the last two are the graph's wiring
			continue
		}
		if text, ok := v.(string); ok && text != "" {
			v = []any{text}
		}
		if last && (name == "todos" || name == "plan") {
			if todos, ok := chat.Todos(chat.JSON(v)); ok {
				chat.AddTodos(t.State, nil, todos)
				continue
			}
		}
		t.Leave(1, chat.Named("values of the channel", name))
	}
	for name := range c.deltas {
		if name != conversation && c.values[name] == nil && c.versions[name] != nil {
			t.Leave(1, chat.Named("values that only the graph's reducer can rebuild, of the delta channel", name))
		}
	}
}
