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

// A JSONServer is the MCP server "baton" in a section of a JSON file. Like
// TOMLServer, it never changes an entry that is there, and removes only one that
// is still what it would write.
type JSONServer struct {
	Section string
	Entry   string // in JSON
	Heading Heading
}

// CommonServer is the entry in the form that most clients read.
var CommonServer = JSONServer{Section: "mcpServers", Entry: `{"command":"baton","args":["mcp"]}`}

// StdioEntry is the [JSONServer.Entry] for a client that wants the transport named.
const StdioEntry = `{"type":"stdio","command":"baton","args":["mcp"]}`

func (s JSONServer) path() []string { return []string{s.Section, "baton"} }

func (s JSONServer) in(text string) (bool, error) {
	d, err := parseJSON(text, nil)
	return err == nil && d.find(s.path()...) != nil, err
}

func (s JSONServer) add(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil || d.find(s.path()...) != nil {
		return text, err
	}
	s.Heading.add(d, s.Section)
	d.put(s.path(), s.Entry)
	return d.text, d.err
}

func (s JSONServer) remove(text string, m memo) (string, error) {
	d, err := parseJSON(text, m)
	if err != nil || !d.holds(s.path(), s.Entry) {
		return text, err
	}
	d.drop(s.path())
	s.Heading.remove(d, s.Section)
	return d.text, d.err
}

// A TOMLServer is the MCP server "baton" in the mcp_servers table of a TOML file.
type TOMLServer struct{}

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

// Lookup returns what nested tables or objects hold at a path, or nil.
func Lookup(value any, path ...string) any {
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

func (TOMLServer) in(text string) (bool, error) {
	values, err := parseTOML(text)
	return Lookup(values, "mcp_servers", "baton") != nil, err
}

func (s TOMLServer) add(text string, _ memo) (string, error) {
	if there, err := s.in(text); there || err != nil {
		return text, err
	}
	text = appendParagraph(text, serverTable)
	if there, _ := s.in(text); !there {
		return "", errors.New("its mcp_servers is not written as [mcp_servers.NAME] tables, so none can be added")
	}
	return text, nil
}

func (s TOMLServer) remove(text string, _ memo) (string, error) {
	values, err := parseTOML(text)
	entry, _ := Lookup(values, "mcp_servers", "baton").(map[string]any)
	// The client saves the user's approvals under "tools", and rejects them without the rest.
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
func (TOMLServer) spans(text string) (spans [][2]int) {
	start, inTable := -1, false
	finish := func(next int) {
		if start >= 0 {
			end := len(strings.TrimRight(text[:next], " \t\r\n"))
			spans = append(spans, [2]int{start, end})
			start = -1
		}
	}
	p := unstable.Parser{KeepComments: true}
	p.Reset([]byte(text))
	for p.NextExpression() {
		e := p.Expression()
		key, offset := keyOf(e)
		if e.Kind == unstable.Table || e.Kind == unstable.ArrayTable {
			inTable = slices.Equal(key[:min(2, len(key))], []string{"mcp_servers", "baton"})
		}
		line := strings.LastIndexByte(text[:offset], '\n') + 1
		if !inTable || e.Kind == unstable.Comment {
			finish(line)
		} else if start < 0 {
			start = line
		}
	}
	finish(len(text))
	return spans
}

// keyOf returns the key of an expression, if it has one, and an offset on its first line.
func keyOf(e *unstable.Node) (key []string, offset uint32) {
	offset = e.Raw.Offset
	if e.Kind == unstable.Comment {
		return nil, offset
	}
	for parts := e.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
		offset = parts.Node().Raw.Offset
	}
	return key, offset
}
