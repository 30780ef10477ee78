package server

import (
	"context"
	"errors"
	"maps"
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
		reflect.TypeFor[view.Entry](): "Entry", reflect.TypeFor[view.Link](): "Link", reflect.TypeFor[view.Actor](): "Actor",
		reflect.TypeFor[view.Effect](): "Effect", reflect.TypeFor[view.Receipt](): "Receipt", reflect.TypeFor[view.Task](): "Task",
		reflect.TypeFor[hub.Token](): "Token", reflect.TypeFor[effectProblem](): "Problem",
	}}
	schemas, paths := schema{}, map[string]schema{}
	for t, name := range d.named {
		schemas[name] = d.spell(t)
	}
	for _, rt := range routes() {
		if paths[rt.path] == nil {
			paths[rt.path] = schema{}
		}
		paths[rt.path][strings.ToLower(rt.method)] = d.operation(rt)
	}
	return schema{
		"openapi": "3.1.0", "info": schema{"title": "baton", "version": "1"}, "paths": paths,
		"components": schema{"schemas": schemas, "securitySchemes": schema{"token": schema{"type": "http", "scheme": "bearer"}}},
	}, d.err
}

func (d *describer) operation(rt route) schema {
	parameters := []schema{}
	for part := range strings.SplitSeq(rt.path, "/") {
		if name := strings.Trim(part, "{}"); name != part {
			parameters = append(parameters, schema{"name": name, "in": "path", "required": true, "schema": schema{"type": "string"}})
		}
	}
	for _, p := range rt.query {
		form := schema{"type": p.kind}
		if p.most > 0 {
			form["minimum"], form["maximum"] = 1, p.most
		}
		parameters = append(parameters, schema{"name": p.name, "in": "query", "description": p.about, "schema": form})
	}
	if rt.writes {
		parameters = append(parameters, schema{"name": keyHeader, "in": "header", "description": "makes a repeat within 24 hours get the first reply", "schema": schema{"type": "string"}})
	}
	op := schema{"operationId": rt.name, "summary": rt.summary, "parameters": parameters, "responses": schema{
		strconv.Itoa(rt.status): schema{"description": "done", "content": d.content("application/json", rt.out)},
		"default":               schema{"description": "an error", "content": d.content(problemType, reflect.TypeFor[effectProblem]())},
	}}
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
	return schema{mediaType: schema{"schema": d.spell(t)}}
}

func reference(name string) *jsonschema.Schema {
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

// spell returns a type's schema, in which the named types that it holds are references.
func (d *describer) spell(t reflect.Type) jsontext.Value {
	references := map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[[]byte](): {Type: "string", ContentEncoding: "base64"}}
	for named, name := range d.named {
		references[named] = reference(name)
	}
	maps.DeleteFunc(references, func(named reflect.Type, _ *jsonschema.Schema) bool { // a reference cannot be embedded
		return named == t || t.Kind() == reflect.Struct && t.Field(0).Anonymous && t.Field(0).Type == named
	})
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: references})
	var data []byte
	if err == nil {
		loosen(s)
		data, err = s.MarshalJSON()
	}
	d.err = errors.Join(d.err, err)
	return data
}

// loosen lets objects gain members in later releases, and drops the nulls that are never sent.
func loosen(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.AdditionalProperties = nil; len(s.Types) == 2 {
		s.Type, s.Types = s.Types[1], nil
	} else if s.Ref != "" {
		s.Types = nil
	}
	loosen(s.Items)
	for _, p := range s.Properties {
		loosen(p)
	}
}
