package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/baton/baton/internal/frontend/cli"
)

const jsonIntro = "# JSON\n\n" +
	"<!-- Made by make manual. Change the types and their comments, and not this file. -->\n\n" +
	"This is what each command prints with `--json`; see [scripting](scripting.md#json) for the rules.\n\n" +
	"A member marked `?` is absent when it is empty, zero or false. " +
	"A *time* is an RFC 3339 string, and a *map* is an\n" +
	"object with any keys. An `id` is in full, and a `ref` is its short form. The objects' names appear in no output.\n"

// jsonReference returns docs/json.md. It reads the module's source, for the comments.
func jsonReference() (string, error) {
	var b strings.Builder
	b.WriteString(jsonIntro)
	writeForms(&b)
	all := printed()
	notes := comments{}
	for _, t := range all {
		if err := writeObject(&b, t, all, notes); err != nil {
			return "", err
		}
	}
	return b.String(), nil
}

// writeObject writes the section of one object. If it embeds another of all, the section
// links to that one and does not repeat its members.
func writeObject(b *strings.Builder, t reflect.Type, all []reflect.Type, notes comments) error {
	fmt.Fprintf(b, "\n## %s\n\n", label(t))
	inherited := map[string]bool{}
	for f := range t.Fields() {
		if f.Anonymous && slices.Contains(all, f.Type) {
			fmt.Fprintf(b, "The members of %s, and these.\n\n", link(f.Type))
			for _, m := range members(f.Type) {
				inherited[m.name] = true
			}
		}
	}
	b.WriteString("| Member | Type | Meaning |\n| --- | --- | --- |\n")
	for _, m := range members(t) {
		if inherited[m.name] {
			continue
		}
		about, err := notes.describe(t, m)
		if err != nil {
			return err
		}
		if about != "" {
			about += " "
		}
		name := "`" + m.name + "`"
		if m.optional {
			name += "?"
		}
		fmt.Fprintf(b, "| %s | %s | %s|\n", name, jsonType(m.Type, link), about)
	}
	return nil
}

// writeForms writes a row for each type of value, with the commands that print it.
func writeForms(b *strings.Builder) {
	var values []string
	commands := map[string][]string{}
	for _, f := range cli.Forms() {
		value := jsonType(reflect.TypeOf(f.Prints), link)
		if commands[value] == nil {
			values = append(values, value)
		}
		commands[value] = append(commands[value], "`"+formName(f)+"`")
	}
	b.WriteString("\n| Command | Value |\n| --- | --- |\n")
	for _, value := range values {
		fmt.Fprintf(b, "| %s | %s |\n", strings.Join(commands[value], ", "), value)
	}
}

// link returns a Markdown link to the section of an object.
func link(t reflect.Type) string {
	return fmt.Sprintf("[%s](#%s)", label(t), strings.ToLower(label(t)))
}
