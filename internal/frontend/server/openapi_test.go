package server

import (
	"flag"
	"os"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

var update = flag.Bool("update", false, "write docs/openapi.json again")

func TestThePublishedDocumentIsTheServedOne(t *testing.T) {
	const path = "../../../docs/openapi.json"
	served := jsontext.Value(newFixture(t, Config{}).send("", "GET /v1/openapi.json", "").body)
	if _, err := document(); err != nil { // so that an update does not publish the error
		t.Fatal(err)
	}
	if err := served.Indent(jsontext.WithIndent("  ")); err != nil {
		t.Fatal(err)
	}
	if served = append(served, '\n'); *update {
		if err := os.WriteFile(path, served, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if string(must(os.ReadFile(path))) != string(served) {
		t.Error("the API has changed; if no client breaks, run go test ./internal/frontend/server -update")
	}
}
