package main

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add the new lines to api/released.txt; none is ever taken out")

func TestWhatWasReleasedStays(t *testing.T) {
	const path = "../../../api/released.txt"
	released := strings.FieldsFunc(string(must(os.ReadFile(path))), func(r rune) bool { return r == '\n' || r == '\r' })
	present := surface(t)
	if gone := without(released, present); len(gone) > 0 {
		t.Fatalf("these lines of api/released.txt are gone or changed:\n\n%s\n\n"+
			"Users' programs rely on each, and baton promises that those keep working. Put the old back, and add the new beside it. "+
			"If only a Go type was renamed, keep its name in labels. Delete a line by hand only if no release has had it.", strings.Join(gone, "\n"))
	}
	added := without(present, released)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, added))))
	switch {
	case *update:
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	case len(added) > 0:
		t.Errorf("these are not in api/released.txt:\n\n%s\n\n"+
			"Once released, each is kept for good. If the names are right, add them with: go test ./internal/dev/manual -run Released -update", strings.Join(added, "\n"))
	case !slices.Equal(released, all):
		t.Error("api/released.txt is out of order; run go test ./internal/dev/manual -run Released -update")
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
