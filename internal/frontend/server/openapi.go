package server

import (
	"context"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops/view"
)

// A schema is any JSON object.
type schema map[string]any

func describeAPI(_ context.Context, c *call, _ none) (schema, error) { return c.openAPI() }

// A describer derives schemas from the types that the routes decode and encode.
type describer struct {
	named map[reflect.Type]string
	err   error
}

// document returns the OpenAPI description of [routes].
func document() (schema, error) {
	d := describer{named: map[reflect.Type]string{
		reflect.TypeFor[view.Entry]():    "Entry",
		reflect.TypeFor[view.Link]():     "Link",
		reflect.TypeFor[view.Actor]():    "Actor",
		reflect.TypeFor[view.Effect]():   "Effect",
		reflect.TypeFor[view.Receipt]():  "Receipt",
		reflect.TypeFor[view.Task]():     "Task",
		reflect.TypeFor[hub.Token]():     "Token",
		reflect.TypeFor[effectProblem](): "Problem",
	}}
	schemas, paths := schema{}, map[string]schema{}
	for t, name := range d.named {
		schemas[name] = d.schemaOf(t)
	}
	for _, rt := range routes() {
		if paths[rt.path] == nil {
			paths[rt.path] = schema{}
		}
		paths[rt.path][strings.ToLower(rt.method)] = d.operation(rt)
	}
	return schema{
		"openapi": "3.1.0",
		"info":    schema{"title": "baton", "version": "1"},
		"paths":   paths,
		"components": schema{
			"schemas":         schemas,
			"securitySchemes": schema{"token": schema{"type": "http", "scheme": "bearer"}},
		},
	}, d.err
}

// parametersOf describes what a route takes in its path, its query and its headers.
func parametersOf(rt route) []schema {
	parameters := []schema{}
	anyString := schema{"type": "string"}
	for part := range strings.SplitSeq(rt.path, "/") {
		if name := strings.Trim(part, "{}"); name != part {
			parameters = append(parameters, schema{"name": name, "in": "path", "required": true, "schema": anyString})
		}
	}
	for _, p := range rt.query {
		form := schema{"type": p.kind}
		if p.maximum > 0 {
			form["minimum"] = 1
			form["maximum"] = p.maximum
		}
		parameters = append(parameters, schema{"name": p.name, "in": "query", "description": p.about, "schema": form})
	}
	if rt.writes {
		parameters = append(parameters, schema{
			"name":        keyHeader,
			"in":          "header",
			"description": "makes a repeat within 24 hours get the first reply",
			"schema":      anyString,
		})
	}
	return parameters
}

func (d *describer) operation(rt route) schema {
	success := schema{"description": "done", "content": d.content("application/json", rt.out)}
	failure := schema{"description": "an error", "content": d.content(problemType, reflect.TypeFor[effectProblem]())}
	op := schema{
		"operationId": rt.name,
		"summary":     rt.summary,
		"parameters":  parametersOf(rt),
		"responses":   schema{strconv.Itoa(rt.status): success, "default": failure},
	}
	if rt.in != reflect.TypeFor[none]() {
		op["requestBody"] = schema{"content": d.content("application/json", rt.in)}
	}
	if rt.role != "" {
		op["security"] = []schema{{"token": []hub.Role{rt.role}}}
	}
	return op
}

func (d *describer) content(mediaType string, t reflect.Type) schema {
	if name := d.named[t]; name != "" {
		return schema{mediaType: schema{"schema": reference(name)}}
	}
	return schema{mediaType: schema{"schema": d.schemaOf(t)}}
}

func reference(name string) *jsonschema.Schema {
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

// schemaOf returns a type's schema, in which the named types that it holds are references.
func (d *describer) schemaOf(t reflect.Type) jsontext.Value {
	references := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]byte](): {Type: "string", ContentEncoding: "base64"},
	}
	for named, name := range d.named {
		references[named] = reference(name)
	}
	// The type itself must be written out, and so must one that it embeds.
	delete(references, t)
	if t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).Anonymous {
		delete(references, t.Field(0).Type)
	}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: references})
	if err != nil {
		d.err = errors.Join(d.err, err)
		return nil
	}
	loosen(s)
	data, err := s.MarshalJSON()
	d.err = errors.Join(d.err, err)
	return data
}

// loosen lets objects gain members in later releases, and drops the nulls that are never sent.
func loosen(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	s.AdditionalProperties = nil
	if len(s.Types) == 2 { // "null" and the real type
		s.Type = s.Types[1]
		s.Types = nil
	} else if s.Ref != "" {
		s.Types = nil
	}
	loosen(s.Items)
	for _, p := range s.Properties {
		loosen(p)
	}
}
