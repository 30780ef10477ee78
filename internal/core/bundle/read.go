package bundle

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/core/ledger"
)

// maxItems counts an item again for each alias of it.
const maxItems = 50_000

// A reader fills a Bundle from YAML as people write it. It keeps every word: a
// text that YAML took for a number, an object or a comment becomes text again.
type reader struct {
	unknown []string // as "field: text"
	later   []string // the steps after the next
	nodes   int      // visited, since aliases can multiply them
	items   int      // of all lists
	err     error
}

// read returns the bundle in an object, whose fields may also be under "handoff".
func read(root *yaml.Node) (b Bundle, warnings []string, err error) {
	var r reader
	for i := 0; i < len(root.Content); i += 2 {
		if inner := root.Content[i+1]; name(root.Content[i].Value) == "handoff" && inner.Kind == yaml.MappingNode {
			root.Content = slices.Concat(root.Content[:i], inner.Content, root.Content[i+2:])
			break
		}
	}
	r.fill(reflect.ValueOf(&b).Elem(), root)
	r.count(root, len(r.unknown)+len(r.later))
	if r.err != nil {
		return b, nil, r.err
	}
	if len(b.Entries())+len(b.UserSaid) == 0 {
		return b, nil, ledger.Invalidf("its bundle is empty; " +
			"it needs at least a task, as in baton export --format prompt")
	}
	for _, text := range r.unknown {
		field, _, _ := strings.Cut(text, ":")
		warnings = append(warnings, fmt.Sprintf("the field %q is unknown, so it was kept as a note", field))
	}
	b.Notes = append(b.Notes, r.unknown...)
	b.Todos = append(b.Todos, r.later...)
	return b, slices.Compact(warnings), nil
}

// name makes the spellings of a field's name equal.
func name(s string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(s))
}

func (r *reader) failf(n *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = ledger.Invalidf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
	}
}

func (r *reader) count(n *yaml.Node, items int) {
	r.items += items
	if r.items > maxItems {
		r.failf(n, "it has more than 50,000 items, the limit for a bundle; split it, or use an envelope")
	}
}

// visit returns the node that n stands for, or an empty one after too many.
func (r *reader) visit(n *yaml.Node, depth int) *yaml.Node {
	r.nodes += 1 + len(n.Value)/16
	if r.nodes > MaxSize/8 || depth > 200 {
		r.failf(n, "it is nested too deeply, or its aliases repeat too much")
	}
	switch {
	case r.err != nil:
		return &yaml.Node{}
	case n.Kind == yaml.AliasNode:
		return r.visit(n.Alias, depth+1)
	}
	return n
}

// fill sets v, which is a text, a list or an object of a [Bundle], from a node of any shape.
func (r *reader) fill(v reflect.Value, n *yaml.Node) {
	n = r.visit(n, 0)
	switch {
	case v.Kind() == reflect.String:
		v.SetString(r.text(n, 0))
	case v.Kind() == reflect.Slice:
		items := n.Content
		if n.Kind != yaml.SequenceNode {
			items = []*yaml.Node{n}
		}
		r.count(n, len(items))
		for _, item := range items {
			elem := reflect.New(v.Type().Elem()).Elem()
			r.fill(elem, item)
			if !elem.IsZero() {
				v.Set(reflect.Append(v, elem))
			}
		}
	case v.Type() == reflect.TypeFor[Step]() && isListOfSteps(n):
		r.fill(v, n.Content[0])
		for _, later := range n.Content[1:] {
			r.later = append(r.later, r.text(later, 0))
		}
	case hasFieldsOf(v, n):
		r.object(v, n)
	default:
		v.Field(0).SetString(r.text(n, 0))
	}
}

// isListOfSteps reports whether n is a list whose first item can be read as the next step.
// An alias cannot, since it could lead back to the list.
func isListOfSteps(n *yaml.Node) bool {
	return n.Kind == yaml.SequenceNode && len(n.Content) > 0 && n.Content[0].Kind != yaml.AliasNode
}

// hasFieldsOf reports whether n is meant as an object. A single unknown key is more
// likely a sentence with a colon in it.
func hasFieldsOf(v reflect.Value, n *yaml.Node) bool {
	if n.Kind != yaml.MappingNode {
		return false
	}
	return len(n.Content) > 2 || len(n.Content) == 2 && field(v, n.Content[0].Value).IsValid()
}

// field returns the field of the struct v that key names, or the zero Value.
func field(v reflect.Value, key string) reflect.Value {
	for i := range v.NumField() {
		if tag, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("yaml"), ","); name(tag) == name(key) {
			return v.Field(i)
		}
	}
	return reflect.Value{}
}

func (r *reader) object(v reflect.Value, n *yaml.Node) {
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		switch f := field(v, key.Value); {
		case !f.IsValid():
			if text := r.text(value, 0); text != "" {
				r.unknown = append(r.unknown, key.Value+": "+text)
			}
		case !f.IsZero() && f.Kind() != reflect.Slice:
			r.failf(key, "the field %q is given twice", key.Value)
		default:
			r.fill(f, value)
		}
	}
	if v.Type() != reflect.TypeFor[Bundle]() && v.Field(0).IsZero() && !v.IsZero() {
		first, _, _ := strings.Cut(v.Type().Field(0).Tag.Get("yaml"), ",")
		r.failf(n, "the field %q is missing", first)
	}
}

// text returns a node of any shape as one text.
func (r *reader) text(n *yaml.Node, depth int) string {
	n = r.visit(n, depth)
	var parts []string
	switch n.Kind {
	case yaml.ScalarNode:
		return r.scalar(n, depth == 0)
	case yaml.MappingNode:
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := r.text(n.Content[i], depth+1)
			value := r.text(n.Content[i+1], depth+1)
			parts = append(parts, strings.TrimSpace(key+": "+value))
		}
	case yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, r.text(item, depth+1))
		}
	}
	return strings.Join(parts, "; ")
}

// scalar returns the text of a scalar. whole says that it is all of a field's value,
// where "none" means that there is none.
func (r *reader) scalar(n *yaml.Node, whole bool) string {
	text := n.Value
	word := strings.ToLower(strings.TrimSuffix(text, "."))
	switch {
	case n.Tag == "!!null", whole && (word == "none" || word == "n/a"):
		text = ""
	case n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!"):
		text = n.Tag + " " + text // as in "!important"
	}
	// In "see issue #12" the number is no comment, though YAML says so.
	if comment := n.LineComment; n.Style == 0 && len(comment) > 1 && comment[1] != ' ' {
		text += " " + comment
	}
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<") && strings.Contains(Prompt, `"`+text+`"`) {
		r.failf(n, "%s is the prompt's own placeholder; import the model's reply", text)
	}
	return text
}
