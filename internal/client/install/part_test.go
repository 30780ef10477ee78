package install

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var plugin = Plugin{Source: pluginMark + "\nnew\n"}

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

// roundTrip checks the contract of parts that share a file, and returns its text with them in.
func roundTrip(t fataler, original string, parts ...Part) string {
	t.Helper()
	text, m := original, memo{}
	must := func(result string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatalf("%v, in %q", err, text)
		}
		return result
	}
	for _, p := range parts {
		text = must(p.add(text, m))
	}
	installed := text
	for _, p := range parts {
		if there, err := p.in(text); !there || err != nil {
			t.Fatalf("%T is not in %q: %v", p, text, err)
		}
		if again := must(p.add(text, m)); again != text {
			t.Fatalf("a second add changed %q to %q", text, again)
		}
	}
	for _, p := range parts {
		text = must(p.remove(text, m))
	}
	if text != original && (text != "" || !blank(original)) {
		t.Fatalf("was      %q\nbecame   %q\nrestored %q", original, installed, text)
	}
	return installed
}

func stopHook(grouped bool) Hooks {
	return Hooks{Client: "claude", Events: []string{"Stop"}, Grouped: grouped, Handler: func(call string) string { return `{"command":` + Quote(call) + `}` }}
}

func TestJSONFollowsTheStyleOfTheFile(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"missing", "", "{\n  \"s\": {\n    \"baton\": 1\n  }\n}\n"},
		{"empty object", "{ }", "{\n  \"s\": {\n    \"baton\": 1\n  }\n}"},
		{"one line", `{"a":2}`, `{"a":2,"s":{"baton":1}}`},
		{"one line with spaces", `{ "a": 2, "s": {} }`, `{ "a": 2, "s": {"baton": 1} }`},
		{"tabs and CRLF", "{\r\n\t\"a\": 2\r\n}\r\n", "{\r\n\t\"a\": 2,\r\n\t\"s\": {\r\n\t\t\"baton\": 1\r\n\t}\r\n}\r\n"},
		{"empty section", "{\n    \"s\": {}\n}", "{\n    \"s\": {\n        \"baton\": 1\n    }\n}"},
		{"trailing commas", "{\n \"s\": {\n  \"a\": 2,\n },\n}", "{\n \"s\": {\n  \"a\": 2,\n  \"baton\": 1,\n },\n}"},
		{"a comment stays with its line", "{\"s\": {\n  \"a\": 2 // two\n}} // end", "{\"s\": {\n  \"a\": 2, // two\n  \"baton\": 1\n}} // end"},
		{"only a comment", "{\n  \"s\": {\n    // none\n  }\n}", "{\n  \"s\": {\n    // none\n    \"baton\": 1\n  }\n}"},
		{"the last duplicate counts", `{"s":{"a":2},"s":{"b":3}}`, `{"s":{"a":2},"s":{"b":3,"baton":1}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := roundTrip(t, c.before, JSONServer{Section: "s", Entry: "1"}); got != c.after {
				t.Errorf("got  %q\nwant %q", got, c.after)
			}
		})
	}
}

// settings draws a JSON object with space and comments wherever they may be.
func settings(t *rapid.T, grouped bool) string {
	gaps := rapid.SampledFrom([]string{"", "", " ", "\n", "\n  ", "\r\n\t", " \n\n    ", " // note, } \r\n", "//note\n", "/* // note */", "/*\nnote,*/ ", "// note */\n"})
	gap := func() string { return gaps.Draw(t, "gap") + gaps.Draw(t, "gap") }
	list := func(opening, closing string, items []string) string {
		for i := range items {
			items[i] = gap() + items[i] + gap()
		}
		if len(items) > 0 && rapid.Bool().Draw(t, "trailing comma") {
			items = append(items, "")
		}
		return opening + strings.Join(items, ",") + gap() + closing
	}
	object := func(value func(string) string, names ...string) string {
		var members []string
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 3).Draw(t, "names") {
			members = append(members, Quote(name)+gap()+":"+gap()+value(name))
		}
		return list("{", "}", members)
	}
	scalar := func(string) string {
		return rapid.SampledFrom([]string{`1`, `9007199254740993`, `null`, `"// }"`, `"\u00e9\": é"`, `[]`, `{}`}).Draw(t, "scalar")
	}
	handlers := func(string) string {
		entry := `{"command": "lint"}`
		if grouped {
			entry = `{"matcher": "Edit", "hooks": [` + entry + `]}`
		}
		return list("[", "]", rapid.SliceOfN(rapid.Just(entry), 0, 2).Draw(t, "handlers"))
	}
	return gap() + object(func(name string) string {
		switch name {
		case "hooks":
			return object(handlers, "Stop", "PreToolUse", "Notification")
		case "mcpServers":
			return object(scalar, "db", "docs")
		}
		return scalar(name)
	}, "hooks", "mcpServers", "model", "version") + gap()
}

// keeps reports whether after has every value of before, in the same place.
func keeps(after, before any) bool {
	switch before := before.(type) {
	case map[string]any:
		after, ok := after.(map[string]any)
		for name, value := range before {
			other, there := after[name]
			ok = ok && there && keeps(other, value)
		}
		return ok
	case []any:
		after, ok := after.([]any)
		return ok && len(after) >= len(before) && reflect.DeepEqual(after[:len(before)], before)
	}
	return after == before
}

func TestAnyJSONComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := stopHook(rapid.Bool().Draw(t, "grouped"))
		h.Events, h.Matcher = []string{"PreToolUse", "Stop", "PreCompact"}, "Bash"
		parts := []Part{h, JSONServer{Section: "mcpServers", Entry: CommonServer.Entry}}
		if !h.Grouped {
			h.Heading = Heading{"version", "1"}
			parts = []Part{h}
		}
		original := settings(t, h.Grouped)
		text := roundTrip(t, original, parts...)
		before, _ := parseJSON(original, nil)
		after, err := parseJSON(text, nil)
		if err != nil || !keeps(after.get(), before.get()) {
			t.Fatalf("%q lost a value of %q: %v", text, original, err)
		}

		// With no memo, only empty containers may go, and no comment.
		for _, p := range parts {
			if text, err = p.remove(text, memo{}); err != nil {
				t.Fatal(err)
			}
		}
		for _, word := range []string{"baton", "lint", "db", "docs", "model", "note"} {
			if strings.Count(text, word) != strings.Count(original, word) {
				t.Fatalf("%q and %q differ in %q", original, text, word)
			}
		}
	})
}

func TestAnyMarkdownComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"# Title", "text", "\n", "\n", "\r\n", "\r", " ", "\xe9", "`" + blockStart + "`"})
		original := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		if text := roundTrip(t, original, Block{}); !strings.HasPrefix(text, original) {
			t.Fatalf("%q does not start with %q", text, original)
		}
	})
}

func TestAnyTOMLComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		forms := rapid.SampledFrom([]string{
			"", "  ", "# [mcp_servers.baton] %d", "k%d = 'v' # note", "[t%d]", "[[list%d]]", "[mcp_servers.s%d]",
			"text%d = '''\n[mcp_servers.baton]\n'''", "a%d = [\n  1, # one\n]",
		})
		var lines []string
		for i, form := range rapid.SliceOf(forms).Draw(t, "lines") {
			lines = append(lines, strings.ReplaceAll(form, "%d", fmt.Sprint(i)))
		}
		original := strings.ReplaceAll(strings.Join(lines, "\n"), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol"))
		before, _ := parseTOML(original)
		after, err := parseTOML(roundTrip(t, original, TOMLServer{}))
		if err != nil || !keeps(after, before) {
			t.Fatalf("%v lost a value of %v: %v", after, before, err)
		}
	})
}

func TestRemovalAfterTheUserEdited(t *testing.T) {
	server, cursor := JSONServer{Section: "s", Entry: "1"}, stopHook(false)
	cursor.Heading = Heading{"version", "1"}
	const handler = `{"command":"baton hook claude Stop"}`
	for _, c := range []struct {
		name       string
		part       Part
		text, want string
	}{
		{"a later member", server, "{\"s\": {\n  \"baton\": 1,\n  \"db\": 2\n}}", "{\"s\": {\n  \"db\": 2\n}}"},
		{"comments around it", server, "{\"s\": { // a\n  \"baton\": 1 /* b */ }}", "{\"s\": { // a\n /* b */ }}"},
		{"a changed entry stays", server, `{"s":{"baton":2}}`, `{"s":{"baton":2}}`},
		{"a handler in baton's group", stopHook(true), `{"hooks":{"Stop":[{"hooks":[` + handler + `,{"command":"lint"}]}]}}`, `{"hooks":{"Stop":[{"hooks":[{"command":"lint"}]}]}}`},
		{"doubled by a merge", stopHook(true), `{"a":1,"hooks":{"Stop":[{"hooks":[` + handler + `,` + handler + `]}]}}`, `{"a":1}`},
		{"the user's own call stays", cursor, `{"hooks":{"Stop":[{"command":"lint; baton hook claude Stop"}]}}`, `{"hooks":{"Stop":[{"command":"lint; baton hook claude Stop"}]}}`},
		{"other hooks need the version", cursor, `{"version":1,"hooks":{"Stop":[` + handler + `],"x":[1]}}`, `{"version":1,"hooks":{"x":[1]}}`},
		{"text after the block", Block{}, "a\n\n" + blockText + "\n\nb\n", "a\n\nb\n"},
		{"text against the block", Block{}, "a\n\n" + blockText + "\nb\n", "a\n\nb\n"},
		{"the block came first", Block{}, blockText + "\n\nb\n", "b\n"},
		{"a later table", TOMLServer{}, "a = 1\n\n" + serverTable + "\n\n# db\n[mcp_servers.db]\n", "a = 1\n\n# db\n[mcp_servers.db]\n"},
		{"saved approvals", TOMLServer{}, serverTable + "\n\n[t]\n\n[mcp_servers.baton.tools.record]\napproval_mode = 'approve'\n", "[t]\n"},
		{"a changed table stays", TOMLServer{}, serverTable + "\nenabled = false\n", serverTable + "\nenabled = false\n"},
	} {
		if got, err := c.part.remove(c.text, memo{}); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v\nwant %q", c.name, got, err, c.want)
		}
	}
}

func TestOlderEntriesAreUpgradedInPlace(t *testing.T) {
	h := stopHook(true)
	h.Handler = func(call string) string { return `{"command":` + Quote(ShCommand(call)) + `}` }
	const old, lint = `{"command":"baton hook claude Stop"}`, `{"command":"lint"}`
	current := h.Handler("baton hook claude Stop")
	for _, c := range []struct {
		part       Part
		text, want string
	}{
		{h, `{"hooks":{"Stop":[{"hooks":[` + old + `]},{"hooks":[` + lint + `]},{"hooks":[` + old + `]}]}}`, `{"hooks":{"Stop":[{"hooks":[` + current + `]},{"hooks":[` + lint + `]}]}}`},
		{h, `{"hooks":{"Stop":[{"hooks":[` + old + `,` + lint + `]}]}}`, `{"hooks":{"Stop":[{"hooks":[` + current + `,` + lint + `]}]}}`},
		{h, `{"hooks":{"SessionEnd":[{"hooks":[{"command":"baton hook claude SessionEnd"}]}]}}`, `{"hooks":{"Stop":[{"hooks":[` + current + `]}]}}`},
		{Block{}, "a\n" + blockStart + "\nold\n" + blockEnd + "\nb\n\n" + blockText + "\n", "a\n" + blockText + "\nb\n"},
		{plugin, pluginMark + "\nold\n", plugin.Source},
	} {
		if got, err := c.part.add(c.text, memo{}); got != c.want || err != nil {
			t.Errorf("got  %q, %v\nwant %q", got, err, c.want)
		}
	}
}

func TestWhatCannotBeUnderstoodIsAnError(t *testing.T) {
	for _, c := range []struct {
		part       Part
		text, want string
	}{
		{stopHook(true), "{\n\"a\": }", "line 2"},
		{stopHook(true), `[]`, "not a JSON object"},
		{stopHook(true), `{"hooks": null}`, `"hooks" is not an object`},
		{stopHook(true), `{"hooks": {"Stop": {}}}`, `"hooks.Stop" is not an array`},
		{stopHook(true), strings.Repeat("[", 10*maxBrackets), "objects and arrays"},
		{TOMLServer{}, "a = 1\nb =", "line 2"},
		{TOMLServer{}, "mcp_servers = {}", "[mcp_servers.NAME]"},
		{Block{}, blockStart + "\nmine\n", "do not pair up"},
		{plugin, "export const Mine = 1;", "did not write"},
	} {
		if _, err := c.part.add(c.text, memo{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}
