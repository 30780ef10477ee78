package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// TOMLHooks is baton's handlers among the [[hooks]] tables of a TOML file.
type TOMLHooks struct {
	Client  string
	Events  []string
	Matcher string // for the events about a tool
}

func (h TOMLHooks) table(event string) string {
	lines := []string{"[[hooks]]", "event = " + Quote(event)}
	if strings.Contains(event, "Tool") {
		lines = append(lines, "matcher = "+Quote(h.Matcher))
	}
	command := Quote(LocalCommand("baton hook " + h.Client + " " + event))
	return strings.Join(append(lines, "command = "+command, fmt.Sprint("timeout = ", HookTimeout)), "\n")
}

// A tomlHook is a table that calls baton.
type tomlHook struct {
	event string
	span  [2]int
	own   bool // baton wrote it
}

// find returns the tables that call baton. A comment after the last key of one is no part of it.
func (h TOMLHooks) find(text string) (found []tomlHook, _ error) {
	if _, err := parseTOML(text); err != nil {
		return nil, err
	}
	for _, span := range hookTables(text) {
		values, _ := parseTOML(text[span[0]:span[1]])
		tables, _ := values["hooks"].([]any)
		for _, table := range tables {
			event, _ := Lookup(table, "event").(string)
			command, _ := Lookup(table, "command").(string)
			if strings.Contains(command, "baton hook "+h.Client+" ") {
				found = append(found, tomlHook{event, span, ownCommand().MatchString(command)})
			}
		}
	}
	return found, nil
}

// hookTables returns where each [[hooks]] table of a valid file starts and ends.
func hookTables(text string) (spans [][2]int) {
	inTable, open := false, false // open says that the table's last key has no end yet
	end := func(next int) {
		if open {
			spans[len(spans)-1][1] = len(strings.TrimRight(text[:next], " \t\r\n"))
		}
	}
	p := unstable.Parser{KeepComments: true}
	p.Reset([]byte(text))
	for p.NextExpression() {
		e := p.Expression()
		key, offset := keyOf(e)
		line := strings.LastIndexByte(text[:offset], '\n') + 1
		end(line)
		if e.Kind == unstable.Table || e.Kind == unstable.ArrayTable {
			inTable = e.Kind == unstable.ArrayTable && slices.Equal(key, []string{"hooks"})
		}
		if inTable && e.Kind == unstable.ArrayTable {
			spans = append(spans, [2]int{line, line})
		}
		open = inTable && e.Kind != unstable.Comment
	}
	end(len(text))
	return spans
}

func (h TOMLHooks) in(text string) (bool, error) {
	found, err := h.find(text)
	return len(found) > 0, err
}

// add leaves a table that is there as it is, since the client lays the file out anew when it saves a setting.
func (h TOMLHooks) add(text string, _ memo) (string, error) {
	found, err := h.find(text)
	if err != nil {
		return "", err
	}
	for _, event := range h.Events {
		if !slices.ContainsFunc(found, func(k tomlHook) bool { return k.event == event }) {
			text = appendParagraph(text, h.table(event))
		}
	}
	if _, err := parseTOML(text); err != nil {
		return "", errors.New("its hooks are not written as [[hooks]] tables, so none can be added")
	}
	return text, nil
}

func (h TOMLHooks) remove(text string, _ memo) (string, error) {
	found, err := h.find(text)
	var spans [][2]int
	for _, k := range found {
		if k.own {
			spans = append(spans, k.span)
		}
	}
	return cutParagraphs(text, spans), err
}
