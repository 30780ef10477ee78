package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
)

// source parses a package of this module, without its tests.
func source(path string) ([]*ast.File, error) {
	pkg, err := build.Import(path, ".", 0)
	if err != nil {
		return nil, err
	}
	files := make([]*ast.File, len(pkg.GoFiles))
	for i, name := range pkg.GoFiles {
		files[i], err = parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// comments holds the comments of struct fields, by the package's path and then by TYPE.FIELD.
type comments map[string]map[string]string

// of returns the comment of a member's field. It parses each package once.
func (c comments) of(m member) (string, error) {
	path := m.owner.PkgPath()
	if c[path] == nil {
		files, err := source(path)
		if err != nil {
			return "", err
		}
		c[path] = map[string]string{}
		for _, file := range files {
			collect(file, c[path])
		}
	}
	return c[path][m.owner.Name()+"."+m.Name], nil
}

// collect adds the comments of a file's struct fields to a map, each as one line.
func collect(file *ast.File, into map[string]string) {
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.TypeSpec)
		if !ok {
			continue
		}
		s, ok := spec.Type.(*ast.StructType)
		if !ok {
			continue
		}
		for _, f := range s.Fields.List {
			comment := strings.Join(strings.Fields(f.Doc.Text()+f.Comment.Text()), " ")
			for _, name := range f.Names {
				into[spec.Name.Name+"."+name.Name] = comment
			}
		}
	}
}

var (
	capitalised = regexp.MustCompile(`\b[A-Z]\w*`)
	// goOnly matches what only a reader of Go would understand: a doc link, nil, or a name in camel case.
	goOnly = regexp.MustCompile(`\[\w[\w.]*\]|\bnil\b|\b[A-Z][a-z]+[A-Z]\w+`)
)

// describe turns a field's comment into its member's description. It drops the field's
// own name from the start, and calls the other fields of the object by their JSON names.
func (c comments) describe(object reflect.Type, m member) (string, error) {
	about, err := c.of(m)
	if err != nil {
		return "", err
	}
	about = regexp.MustCompile(`^`+m.Name+` (is,? |says (that )?)?|\.$`).ReplaceAllString(about, "")
	about = capitalised.ReplaceAllStringFunc(about, func(word string) string {
		for _, other := range members(object) {
			if other.Name == word {
				return "`" + other.name + "`"
			}
		}
		return word
	})
	if word := goOnly.FindString(about); word != "" {
		return "", fmt.Errorf("the comment of %s.%s goes into docs/json.md, where %s means nothing; reword it",
			m.owner, m.Name, word)
	}
	return about, nil
}
