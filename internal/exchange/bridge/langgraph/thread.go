package langgraph

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// A thread is one conversation of the top graph, with the id of its latest checkpoint.
type thread struct {
	reader
	id, latest string
}

type checkpoint struct {
	parent, time     string
	values, versions map[string]any
	deltas           map[string]any // by the names of the channels that are kept as their writes
}

// fault returns err as a fault of the file, which names the checkpoint. An [opaque] one stays as it is.
func (t thread) fault(id string, err error) error {
	if _, ok := errors.AsType[opaque](err); ok {
		return err
	}
	return t.source.Invalidf("%s, %s: %v", chat.Named("thread", t.id), chat.Named("checkpoint", id), err)
}

// checkpoint returns nil if there is none with the id.
func (t thread) checkpoint(id string) (c *checkpoint, err error) {
	const query = `SELECT coalesce(parent_checkpoint_id, ''), coalesce(type, ''),
			substr(CAST(checkpoint AS BLOB), 1, ?1), substr(CAST(metadata AS BLOB), 1, ?1)
		FROM checkpoints WHERE thread_id = ?2 AND checkpoint_ns = '' AND checkpoint_id = ?3`
	var parent, kind string
	var data, metadata []byte
	err = t.each(query, []any{maxRow + 1, t.id, id}, []any{&parent, &kind, &data, &metadata}, func() error {
		v, err := decode(kind, data)
		if err != nil {
			return t.fault(id, err)
		}
		all, _ := v.(map[string]any)
		values, _ := all["channel_values"].(map[string]any)
		if values == nil {
			return t.fault(id, errors.New("it has no channel_values"))
		}
		var meta struct {
			Deltas map[string]any `json:"counters_since_delta_snapshot"`
		}
		jsonl.Decode(metadata, &meta)
		c = &checkpoint{parent: parent, values: values, deltas: meta.Deltas}
		c.time, _ = all["ts"].(string)
		c.versions, _ = all["channel_versions"].(map[string]any)
		return nil
	})
	return c, err
}

// writes returns what the tasks that followed a checkpoint wrote to a channel.
func (t thread) writes(id, channel string) (values []any, err error) {
	if !t.has("writes", "channel") {
		return nil, nil
	}
	const query = `SELECT coalesce(type, ''), substr(CAST(value AS BLOB), 1, ?) FROM writes
		WHERE thread_id = ? AND checkpoint_ns = '' AND checkpoint_id = ? AND channel = ? ORDER BY task_id, idx`
	var kind string
	var data []byte
	err = t.each(query, []any{maxRow + 1, t.id, id, channel}, []any{&kind, &data}, func() error {
		v, err := decode(kind, data)
		if err != nil {
			return t.fault(id, err)
		}
		values = append(values, v)
		return nil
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
		steps = append(steps, writes)
		seen[id] = true
		if c.values[channel] != nil || c.versions[channel] == nil || c.parent == "" {
			break
		}
		id = c.parent
		c, err = t.checkpoint(id)
		if err != nil {
			return nil, err
		}
		if c == nil || seen[id] {
			what := chat.Named("the delta channel", channel)
			return nil, t.fault(id, fmt.Errorf("it is gone, and %s cannot be rebuilt without it", what))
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

// conversation returns the name of the channel that holds the conversation.
func (c *checkpoint) conversation() string {
	const usual = "messages"
	if c.versions[usual] != nil || c.values[usual] != nil {
		return usual
	}
	for _, name := range slices.Sorted(maps.Keys(c.values)) {
		if isMessages(c.values[name]) {
			return name
		}
	}
	return usual
}

// read adds the thread, or nothing of it if a row cannot be read. Only the last thread is the
// task's, and so only its todos are taken.
func (t thread) read(last bool) error {
	c, err := t.checkpoint(t.latest)
	if err != nil {
		return err
	}
	if c == nil {
		return t.fault(t.latest, errors.New("its id is not text"))
	}
	channel := c.conversation()
	list, err := t.messages(c, channel)
	if err != nil {
		return err
	}
	failures, err := t.writes(t.latest, "__error__")
	if err != nil {
		return err
	}
	interrupts, err := t.writes(t.latest, "__interrupt__")
	if err != nil {
		return err
	}
	log := chat.New(t.State, t.id)
	for _, v := range list {
		var m message
		switch given := fields(v); {
		case v == nil:
		case given == nil || t.source.Decode(string(chat.JSON(given)), 1, &m) != nil:
			t.Omit(1, "values among the messages that are none")
		default:
			log.Add(m.neutral(role(given), &t.Omitted))
		}
	}
	for _, v := range failures {
		log.Fail("", words(member(v, "message")))
	}
	for _, v := range interrupts {
		if several, ok := v.([]any); ok && len(several) > 0 {
			v = several[0]
			t.Omit(len(several)-1, "further interrupts")
		}
		log.Ask(words(member(v, "value")))
	}
	log.Saved(t.Time(c.time))
	t.channels(c, channel, last)
	return nil
}

// member returns the named member of an object, or else the value itself.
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
		isWiring := name == "__pregel_tasks" || strings.Contains(name, ":")
		if name == conversation || v == nil || isWiring {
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
		t.Omit(1, chat.Named("values of the channel", name))
	}
	for name := range c.deltas {
		if name != conversation && c.values[name] == nil && c.versions[name] != nil {
			t.Omit(1, chat.Named("values that only the graph's reducer can rebuild, of the delta channel", name))
		}
	}
}
