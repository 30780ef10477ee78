package install

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// A document is a JSON object, perhaps with comments and trailing commas, that
// is edited by splicing its text. Deleting what was appended gives the same
// bytes back; the memo holds the little that the text cannot tell.
//
// A path is a list of member names and array indexes. After an edit fails, err
// is set and the document must be dropped.
type document struct {
	text string
	root hujson.Value
	memo memo
	err  error
}

// maxBrackets bounds the parser's recursion, which has no limit of its own.
const maxBrackets = 500_000

// parseJSON takes a blank text for an empty object.
func parseJSON(text string, m memo) (*document, error) {
	if strings.Count(text, "{")+strings.Count(text, "[") > maxBrackets {
		return nil, fmt.Errorf("it has over %d objects and arrays", maxBrackets)
	}
	d := &document{text: text, memo: m}
	if blank(text) {
		return d, nil
	}
	d.parse()
	if d.err != nil {
		return d, d.err
	}
	if d.root.Value.Kind() != '{' {
		d.err = errors.New("it is not a JSON object")
	}
	return d, d.err
}

// splice replaces a stretch of the text.
func (d *document) splice(from, to int, with string) {
	d.text = d.text[:from] + with + d.text[to:]
	d.parse()
}

func (d *document) parse() {
	// The parser wants a line break after a last comment.
	root, err := hujson.Parse([]byte(d.text + "\n"))
	if err != nil {
		d.root = hujson.Value{}
		d.err = fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
		return
	}
	d.root = root
}

// An item is a member of an object or an element of an array.
type item struct {
	key   string
	first *hujson.Value // the name, or else the value
	value *hujson.Value
}

func items(v *hujson.Value) (all []item) {
	if v == nil {
		return nil
	}
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			all = append(all, item{m.Name.Value.(hujson.Literal).String(), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, item{strconv.Itoa(i), &c.Elements[i], &c.Elements[i]})
		}
	}
	return all
}

// index finds the last item with a key, which is the one that clients read.
func index(all []item, key string) int {
	for i, it := range slices.Backward(all) {
		if it.key == key {
			return i
		}
	}
	return -1
}

// find returns the value at a path, or nil.
func (d *document) find(path ...string) *hujson.Value {
	if d.root.Value == nil {
		return nil
	}
	v := &d.root
	for _, key := range path {
		all := items(v)
		i := index(all, key)
		if i < 0 {
			return nil
		}
		v = all[i].value
	}
	return v
}

// get returns the value at a path in Go's generic form, or nil.
func (d *document) get(path ...string) any { return generic(d.find(path...)) }

// generic lets the last of several members with one name win, as find does.
func generic(v *hujson.Value) (value any) {
	if v == nil {
		return nil
	}
	switch v.Value.Kind() {
	case '{':
		members := map[string]any{}
		for _, it := range items(v) {
			members[it.key] = generic(it.value)
		}
		return members
	case '[':
		elements := []any{}
		for _, it := range items(v) {
			elements = append(elements, generic(it.value))
		}
		return elements
	}
	_ = json.Unmarshal(v.Value.(hujson.Literal), &value, jsontext.AllowInvalidUTF8(true))
	return value
}

// holds reports whether the value at a path means the same as want.
func (d *document) holds(path []string, want string) bool {
	var value any
	return json.Unmarshal([]byte(want), &value) == nil && reflect.DeepEqual(value, d.get(path...))
}
