package main

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/frontend/cli"
)

// labels has the names of the objects that do not go by that of their Go type.
// A label is released, so a type that is renamed keeps its old one here.
var labels = map[string]string{
	"moving.Exported": "Export", "hold.Answer": "HoldAnswer", "hold.Line": "HoldLine",
	"reviewing.Policy": "Policy", "cli.site": "Site", "cli.valueBatch": "ValueBatch",
}

// label returns the name that the manual gives an object.
func label(t reflect.Type) string { return cmp.Or(labels[t.String()], t.Name()) }

// formName returns a command with the flags or arguments that choose one of its forms.
func formName(f cli.Form) string { return strings.TrimSpace(f.Command + " " + f.With) }

// A member is a member of a JSON object, with the field that it comes from.
type member struct {
	reflect.StructField
	owner    reflect.Type // the struct that declares it, which may be embedded
	name     string
	optional bool
}

// members returns the members of a struct, in the order in which they are printed.
func members(t reflect.Type) (list []member) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			list = append(list, members(f.Type)...)
		case f.IsExported() && name != "-":
			list = append(list, member{
				StructField: f,
				owner:       t,
				name:        cmp.Or(name, f.Name),
				optional:    strings.Contains(options, "omit"),
			})
		}
	}
	return list
}

// jsonType describes a type in words. It calls name for each object that it mentions.
func jsonType(t reflect.Type, name func(reflect.Type) string) string {
	zero := reflect.Zero(t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		return "time"
	case t.Kind() == reflect.Pointer:
		return jsonType(t.Elem(), name)
	case t.Kind() == reflect.Slice:
		return "array of " + jsonType(t.Elem(), name)
	case t.Kind() == reflect.Map:
		return "map of " + jsonType(t.Elem(), name)
	case t.Kind() == reflect.Struct:
		return name(t)
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	}
	return t.Kind().String()
}

// objects returns the structs that some values can hold at any depth, sorted by their labels.
func objects(values []any) (found []reflect.Type) {
	// jsonType finds the struct within a slice, a map or a pointer, and calls visit on it.
	var visit func(reflect.Type) string
	visit = func(t reflect.Type) string {
		if !slices.Contains(found, t) {
			found = append(found, t)
			for _, m := range members(t) {
				jsonType(m.Type, visit)
			}
		}
		return ""
	}
	for _, v := range values {
		jsonType(reflect.TypeOf(v), visit)
	}
	slices.SortFunc(found, func(a, b reflect.Type) int { return cmp.Compare(label(a), label(b)) })
	return found
}

// printed returns the objects that commands print.
func printed() []reflect.Type {
	var values []any
	for _, f := range cli.Forms() {
		values = append(values, f.Prints)
	}
	return objects(values)
}
