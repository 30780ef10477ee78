package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/view"
)

// minute is the layout of a time that is shown to the minute.
const minute = "2006-01-02 15:04"

// Message makes an error or a remark safe to print, whatever input it repeats.
func Message(s string) string { return text.Ends(secret.Redact(text.Plain(s)), 2000) }

// oneLine returns s as one line, cut to at most limit bytes.
func oneLine(s string, limit int) string { return text.Head(text.Line(s), limit) }

// suffix returns s after a colon, or "" if s is empty.
func suffix(s string) string {
	if s == "" {
		return ""
	}
	return ": " + text.Line(s)
}

func who(a view.Actor) string {
	if a.Person {
		return "a person"
	}
	return text.Line(cmp.Or(a.Client, "a program"))
}

func link(l view.Link) string {
	return fmt.Sprintf("%s %s (%s)%s", l.Ref, oneLine(l.Text, 200), l.Status, suffix(text.Head(l.Why, 200)))
}

// links writes a field for each link.
func links(b *strings.Builder, name string, list []view.Link) {
	for _, l := range list {
		field(b, name, link(l))
	}
}

// field writes a name and a value, with every line of the value indented. It writes nothing
// for an empty value.
func field(b *strings.Builder, name, value string) {
	for line := range strings.Lines(text.Plain(value)) {
		fmt.Fprintln(b, strings.TrimRight(fmt.Sprintf("  %-12s%s", name, line), " \n"))
		name = ""
	}
}
