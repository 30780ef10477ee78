package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/types"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/baton/baton/internal/frontend/cli"
	"github.com/baton/baton/internal/frontend/mcp"
	"github.com/baton/baton/internal/frontend/server"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/ops/txn"
)

// surface returns what programs can rely on now, sorted. Each line stands alone, so that
// an addition changes no other; but for what a request requires, which may not grow.
func surface(t *testing.T) []string {
	var l lines
	l.commands()
	l.values(t)
	l.mcp(t)
	l.routes(t)
	l.settings("", reflect.TypeFor[config.Settings]())
	l.variables(t)
	l.goAPI()
	slices.Sort(l)
	return slices.Compact(l)
}

type lines []string

func (l *lines) add(words ...string) {
	*l = append(*l, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
}

func when(is bool, word string) string { return map[bool]string{true: word}[is] }

func (l *lines) commands() {
	walk(cli.Commands(), func(cmd *cobra.Command) {
		cmd.InitDefaultVersionFlag()
		l.add("command", cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			l.add("flag", cmd.CommandPath(), "--"+f.Name, f.Value.Type(), when(cmd.PersistentFlags().Lookup(f.Name) != nil, "inherited"))
			if f.Shorthand != "" {
				l.add("flag", cmd.CommandPath(), "--"+f.Name, "is", "-"+f.Shorthand)
			}
		})
	})
}

func (l *lines) values(t *testing.T) {
	var read []any
	for _, f := range cli.Forms() {
		l.add("json baton", formName(f), "prints", jsonType(reflect.TypeOf(f.Prints), label))
		if f.Reads != nil {
			read = append(read, f.Reads)
			l.add("json baton", formName(f), "reads", jsonType(reflect.TypeOf(f.Reads), label))
		}
	}
	out, named := printed(), map[string]reflect.Type{}
	for _, object := range slices.Concat(out, objects(read)) {
		if other := named[label(object)]; label(object) == "" || other != nil && other != object {
			t.Fatalf("%s needs a label of its own", object)
		}
		named[label(object)] = object
		for _, m := range members(object) {
			name := label(object) + "." + m.name
			l.add("member", name, jsonType(m.Type, label))
			if !m.optional && slices.Contains(out, object) {
				l.add("member", name, "always")
			}
		}
	}
}

// schema adds what a JSON schema describes. The members that it requires are one line
// for a request, and a line each for a reply.
func (l *lines) schema(prefix, path string, s *jsonschema.Schema, request bool) {
	l.add(prefix, path, cmp.Or(s.Type, strings.Join(s.Types, "|"), s.Ref[strings.LastIndex(s.Ref, "/")+1:], "any"))
	for _, value := range s.Enum {
		l.add(prefix, path, "takes", fmt.Sprint(value))
	}
	if s.Items != nil {
		l.schema(prefix, path+"[]", s.Items, request)
	}
	if request && s.Type == "object" {
		l.add(prefix, path, "requires", cmp.Or(strings.Join(slices.Sorted(slices.Values(s.Required)), ", "), "nothing"))
	}
	for name, member := range s.Properties {
		l.schema(prefix, path+"."+name, member, request)
		if !request && slices.Contains(s.Required, name) {
			l.add(prefix, path+"."+name, "always")
		}
	}
}

func decode[T any](data []byte) T {
	v := new(T)
	return *must(v, json.Unmarshal(data, v))
}

func (l *lines) mcp(t *testing.T) {
	near, far := sdk.NewInMemoryTransports()
	must(mcp.New(txn.Options{Dir: t.TempDir(), Env: []string{}}).Connect(t.Context(), far, nil))
	client := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil))
	defer func() { _ = client.Close() }()
	for _, tool := range must(client.ListTools(t.Context(), nil)).Tools {
		l.schema("mcp tool", tool.Name, decode[*jsonschema.Schema](must(json.Marshal(tool.InputSchema))), true)
	}
	for _, prompt := range must(client.ListPrompts(t.Context(), nil)).Prompts {
		l.add("mcp prompt", prompt.Name)
		for _, argument := range prompt.Arguments {
			l.add("mcp prompt", prompt.Name+"."+argument.Name, when(argument.Required, "required"))
		}
	}
	for _, resource := range must(client.ListResources(t.Context(), nil)).Resources {
		l.add("mcp resource", resource.URI, resource.MIMEType)
	}
}

// These are the parts of an OpenAPI document that a client depends on.
type (
	document struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	operation struct {
		OperationID string
		Parameters  []struct {
			Name, In string
			Required bool
			Schema   *jsonschema.Schema
		}
		RequestBody body
		Responses   map[string]body
		Security    []map[string][]string
	}
	body struct {
		Content map[string]struct{ Schema *jsonschema.Schema }
	}
)

func (l *lines) routes(t *testing.T) {
	h := must(hub.Open(t.Context(), filepath.Join(t.TempDir(), "hub.db")))
	defer func() { _ = h.Close() }()
	reply := httptest.NewRecorder()
	must(server.New(t.Context(), h, server.Config{Cache: t.TempDir(), Log: slog.New(slog.DiscardHandler)})).
		ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/v1/openapi.json", nil))
	api := decode[document](reply.Body.Bytes())
	for name, s := range api.Components.Schemas {
		l.schema("schema", name, s, false)
	}
	for path, methods := range api.Paths {
		for method, op := range methods {
			l.operation(strings.ToUpper(method)+" "+path, op)
		}
	}
}

func (l *lines) operation(address string, op operation) {
	route := "route " + op.OperationID
	l.add(route, address)
	for _, scheme := range op.Security {
		l.add(route, "role", strings.Join(scheme["token"], ", "))
	}
	for _, p := range op.Parameters {
		if p.In != "path" { // those are in the address
			l.add(route, p.In, p.Name, p.Schema.Type, when(p.Required, "required"))
		}
	}
	for _, content := range op.RequestBody.Content {
		l.schema(route, "body", content.Schema, true)
	}
	for status, response := range op.Responses {
		for _, content := range response.Content {
			l.schema(route, status, content.Schema, false)
		}
	}
}

func (l *lines) settings(table string, t reflect.Type) {
	for f := range t.Fields() {
		if key := table + f.Tag.Get("toml"); f.Type.Kind() == reflect.Struct {
			l.settings(key+".", f.Type)
		} else {
			l.add("setting", key, jsonType(f.Type, label))
		}
	}
}

// variables adds those of the environment that the code names.
func (l *lines) variables(t *testing.T) {
	private := []string{"BATON_ASKING", "BATON_SYNCING", "BATON_POSTGRES_BIN", "BATON_LONG_TESTS"} // between baton's own processes, or for tests
	literal := regexp.MustCompile(`"(BATON_[A-Z_]+)[="]`)
	if err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			for _, match := range literal.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
				if !slices.Contains(private, match[1]) {
					l.add("variable", match[1])
				}
			}
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func (l *lines) goAPI() {
	for _, file := range must(source("github.com/baton/baton")) {
		ast.FileExports(file)
		for node := range ast.Preorder(file) {
			if f, ok := node.(*ast.FuncType); ok {
				unname(f.Params)
				unname(f.Results)
			}
		}
		for _, decl := range file.Decls {
			switch d := decl.(type) {
			case *ast.FuncDecl:
				l.goFunc(d)
			case *ast.GenDecl:
				l.goSpecs(d)
			}
		}
	}
}

// unname drops the names of parameters, which no caller depends on.
func unname(list *ast.FieldList) {
	if list == nil {
		return
	}
	var bare []*ast.Field
	for _, f := range list.List {
		bare = append(bare, slices.Repeat([]*ast.Field{{Type: f.Type}}, max(1, len(f.Names)))...)
	}
	list.List = bare
}

func (l *lines) goFunc(d *ast.FuncDecl) {
	signature := d.Name.Name + strings.TrimPrefix(types.ExprString(d.Type), "func")
	if d.Recv == nil {
		l.add("go func", signature)
	} else if receiver := types.ExprString(d.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(receiver, "*")) {
		l.add("go method", "("+receiver+")", signature)
	}
}

func (l *lines) goSpecs(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range s.Names {
				l.add("go", d.Tok.String(), name.Name, when(s.Type != nil, types.ExprString(s.Type)))
			}
		case *ast.TypeSpec:
			l.goType(s)
		}
	}
}

func (l *lines) goType(s *ast.TypeSpec) {
	fields, ok := s.Type.(*ast.StructType)
	if !ok {
		l.add("go type", s.Name.Name, when(s.Assign.IsValid(), "="), types.ExprString(s.Type))
		return
	}
	l.add("go type", s.Name.Name, "struct")
	for _, f := range fields.Fields.List {
		if f.Names == nil {
			l.add("go type", s.Name.Name, "embeds", types.ExprString(f.Type))
		}
		for _, name := range f.Names {
			l.add("go field", s.Name.Name+"."+name.Name, types.ExprString(f.Type))
		}
	}
}
