package install

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// push appends value to the array at path, and put adds it as the member that
// path names. Both create the containers that are missing.
func (d *document) push(path []string, value string) { d.insert(path, "", value) }

func (d *document) put(path []string, value string) {
	d.insert(path[:len(path)-1], path[len(path)-1], value)
}

func (d *document) insert(path []string, name, value string) {
	if d.err != nil {
		return
	}
	kind, wrapped, noun := hujson.Kind('['), "["+value+"]", "an array"
	if name != "" {
		kind, wrapped, noun = '{', "{"+Quote(name)+":"+value+"}", "an object"
	}
	switch c := d.find(path...); {
	case c == nil && len(path) == 0:
		delete(d.memo, pointer(path))
		d.splice(0, len(d.text), d.format(wrapped, "", true)+lineEnding(d.text))
	case c == nil:
		delete(d.memo, pointer(path))
		d.put(path, wrapped)
	case c.Value.Kind() != kind:
		d.err = fmt.Errorf("its %s is not %s", Quote(strings.Join(path, ".")), noun)
	default:
		d.appendTo(c, path, name, value)
	}
}

// appendTo adds a last item to c in the style of the one before it.
func (d *document) appendTo(c *hujson.Value, path []string, name, value string) {
	all, eol := items(c), lineEnding(d.text)
	from, closing := c.StartOffset+1, c.EndOffset-1
	indent := d.indentAt(c.StartOffset) + d.unit()
	if inside := d.text[from:closing]; blank(inside) {
		d.memo[pointer(path)] = inside
		if len(path) > 0 && !strings.Contains(d.text[d.root.StartOffset:d.root.EndOffset], "\n") {
			d.splice(from, closing, d.member(name, value, "", false))
		} else {
			d.splice(from, closing, eol+indent+d.member(name, value, indent, true)+eol+d.indentAt(c.StartOffset))
		}
		return
	}

	ownLine := strings.Contains(d.text[from:closing], "\n")
	var comma, trailing string
	if len(all) > 0 {
		last := all[len(all)-1]
		from = last.value.EndOffset
		ownLine = strings.Contains(string(last.first.BeforeExtra), "\n")
		if ownLine {
			indent = d.indentAt(last.first.StartOffset)
		}
		if d.commaAfter(last) >= 0 {
			trailing = ","
		} else {
			comma = ","
		}
	}
	// The comments after the last item stay with it.
	at, inLine := afterComments(d.text[from:closing])
	lead := d.space()
	ownLine = ownLine || inLine
	if ownLine {
		lead = eol + indent
	}
	d.splice(from, from+at, comma+d.text[from:from+at]+lead+d.member(name, value, indent, ownLine)+trailing)
}

// replace puts value in place of the one at path, unless they mean the same.
func (d *document) replace(path []string, value string) {
	if v := d.find(path...); v != nil && !d.holds(path, value) {
		multiline := strings.Contains(d.text[v.StartOffset:v.EndOffset], "\n")
		d.splice(v.StartOffset, v.EndOffset, d.format(value, d.indentAt(v.StartOffset), multiline))
	}
}

// drop deletes the item at path, and then each container that this leaves
// empty, unless it has a comment or the user had it empty before.
func (d *document) drop(path []string) {
	parent := path[:len(path)-1]
	all := items(d.find(parent...))
	i := index(all, path[len(path)-1])
	if i < 0 {
		return
	}
	d.cut(all, i)
	c := d.find(parent...)
	if c == nil || !blank(d.text[c.StartOffset+1:c.EndOffset-1]) {
		return
	}
	inside, had := d.memo[pointer(parent)]
	switch {
	case !had && len(parent) > 0 && !d.annotated(parent):
		d.drop(parent)
	case !had && len(parent) == 0 && blank(d.text[:c.StartOffset]+d.text[c.EndOffset:]):
		d.text, d.root = "", hujson.Value{}
	default:
		d.splice(c.StartOffset+1, c.EndOffset-1, inside)
	}
}

// annotated reports whether there is a comment between a member's name and value.
func (d *document) annotated(path []string) bool {
	all := items(d.find(path[:len(path)-1]...))
	it := all[index(all, path[len(path)-1])]
	return it.first != it.value && strings.Contains(d.text[it.first.EndOffset:it.value.StartOffset], "/")
}

// cut deletes an item with one comma and the space that leads to it.
func (d *document) cut(all []item, i int) {
	it := all[i]
	start, end := it.first.StartOffset, it.value.EndOffset
	before, after := d.text[:start], d.text[end:]
	if comma := d.commaAfter(it); comma >= 0 {
		after = d.text[end:comma] + d.text[comma+1:]
	} else if i > 0 {
		comma = d.commaAfter(all[i-1])
		before = d.text[:comma] + d.text[comma+1:start]
	}
	before = strings.TrimRight(before, " \t")
	restOfLine, _, _ := strings.Cut(after, "\n")
	if _, inLine := afterComments(string(it.first.BeforeExtra)); !inLine || blank(restOfLine) {
		if line, ok := strings.CutSuffix(before, "\n"); ok {
			before = strings.TrimSuffix(line, "\r")
		}
	}
	d.splice(0, len(d.text), before+after)
}

// commaAfter returns the offset of the comma that follows an item, or -1.
func (d *document) commaAfter(it item) int {
	if at := it.value.EndOffset + len(it.value.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

// afterComments takes text that holds only space, commas and comments. It returns
// where the last comma or comment ends, and whether that is a line comment.
func afterComments(s string) (end int, inLine bool) {
	for i := 0; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], "//"):
			line, _, _ := strings.Cut(s[i:], "\n")
			end, inLine = i+len(strings.TrimRight(line, "\r")), true
		case strings.HasPrefix(s[i:], "/*"):
			end, inLine = i+2+strings.Index(s[i+2:], "*/")+2, false
		case s[i] == ',':
			end, inLine = i+1, false
		}
		i = max(i, end-1)
	}
	return end, inLine
}

func (d *document) member(name, value, indent string, multiline bool) string {
	value = d.format(value, indent, multiline)
	switch {
	case name == "":
		return value
	case multiline:
		return Quote(name) + ": " + value
	}
	return Quote(name) + ":" + d.space() + value
}

func (d *document) format(value, indent string, multiline bool) string {
	spaced := d.space() != ""
	style := []jsontext.Options{jsontext.SpaceAfterColon(spaced), jsontext.SpaceAfterComma(spaced)}
	if multiline {
		style = []jsontext.Options{jsontext.WithIndent(d.unit()), jsontext.WithIndentPrefix(indent)}
	}
	v := jsontext.Value(value)
	if err := v.Format(style...); err != nil {
		d.err = err
	}
	return strings.ReplaceAll(string(v), "\n", lineEnding(d.text))
}

// space returns what the document has after a colon or a comma within a line.
func (d *document) space() string {
	if strings.Contains(d.text, `": `) {
		return " "
	}
	return ""
}

// unit returns one level of the document's indentation.
func (d *document) unit() string {
	if all := items(d.find()); len(all) > 0 {
		if indent := d.indentAt(all[0].first.StartOffset); indent != "" {
			return indent
		}
	}
	return "  "
}

func (d *document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func pointer(path []string) string { return "/" + strings.Join(path, "/") }

// Quote returns s as a JSON string.
func Quote(s string) string { return string(hujson.String(s)) }
