package install

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A jsonServer is the MCP server "baton" in a section of a JSON file. Like
// tomlServer, it never changes an entry that is there, and removes only one that
// is still what it would write.
type jsonServer struct {
	section, entry string
	heading        heading
}

func (s jsonServer) path() []string { return []string{s.section, "baton"} }

func (s jsonServer) in(text string) (bool, error) {
	d, err := parseJSON(text, nil)
	return err == nil && d.find(s.path()...) != nil, err
}

func (s jsonServer) add(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil || d.find(s.path()...) != nil {
		return text, err
	}
	s.heading.add(d, s.section)
	d.put(s.path(), s.entry)
	return d.text, d.err
}

func (s jsonServer) remove(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil || !d.holds(s.path(), s.entry) {
		return text, err
	}
	d.drop(s.path())
	s.heading.remove(d, s.section)
	return d.text, d.err
}

// A tomlServer is the MCP server "baton" in Codex's config.toml.
type tomlServer struct{}

const serverTable = `[mcp_servers.baton]
command = "baton"
args = ["mcp"]`

func parseTOML(text string) (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &values)
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := e.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(e.Error(), "toml: "))
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid TOML (%w)", err)
	}
	return values, nil
}

// lookup returns what nested tables or objects hold at a path, or nil.
func lookup(value any, path ...string) any {
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

func (tomlServer) in(text string) (bool, error) {
	values, err := parseTOML(text)
	return lookup(values, "mcp_servers", "baton") != nil, err
}

func (s tomlServer) add(text string, _ memo) (string, error) {
	if there, err := s.in(text); there || err != nil {
		return text, err
	}
	text = appendParagraph(text, serverTable)
	if there, _ := s.in(text); !there {
		return "", errors.New("its mcp_servers is not written as [mcp_servers.NAME] tables, so none can be added")
	}
	return text, nil
}

func (s tomlServer) remove(text string, _ memo) (string, error) {
	values, err := parseTOML(text)
	entry, _ := lookup(values, "mcp_servers", "baton").(map[string]any)
	// Codex saves the user's approvals under "tools", and rejects them without the rest.
	maps.DeleteFunc(entry, func(key string, _ any) bool { return key == "tools" })
	if !reflect.DeepEqual(entry, map[string]any{"command": "baton", "args": []any{"mcp"}}) {
		return text, err
	}
	rest := cutParagraphs(text, s.spans(text))
	if there, err := s.in(rest); there || err != nil {
		return text, nil //nolint:nilerr // the user has rewritten the entry in another form
	}
	return rest, nil
}

// spans returns the runs of lines that make up the server's tables. A comment on
// a line of its own is no part of one.
func (tomlServer) spans(text string) (spans [][2]int) {
	start, inTable := -1, false
	finish := func(next int) {
		if start >= 0 {
			spans, start = append(spans, [2]int{start, len(strings.TrimRight(text[:next], " \t\r\n"))}), -1
		}
	}
	p := unstable.Parser{KeepComments: true}
	for p.Reset([]byte(text)); p.NextExpression(); {
		e := p.Expression()
		offset, key := e.Raw.Offset, []string{}
		if e.Kind != unstable.Comment {
			for parts := e.Key(); parts.Next(); {
				offset, key = parts.Node().Raw.Offset, append(key, string(parts.Node().Data))
			}
		}
		if e.Kind == unstable.Table || e.Kind == unstable.ArrayTable {
			inTable = slices.Equal(key[:min(2, len(key))], []string{"mcp_servers", "baton"})
		}
		if line := strings.LastIndexByte(text[:offset], '\n') + 1; !inTable || e.Kind == unstable.Comment {
			finish(line)
		} else if start < 0 {
			start = line
		}
	}
	finish(len(text))
	return spans
}
