package main

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new lines to api/released.txt, and drop those that CHANGELOG.md explains")

func TestWhatWasReleasedStays(t *testing.T) {
	const path = "../../../api/released.txt"
	const updateIt = "go test ./internal/dev/manual -run Released -update"
	released := strings.FieldsFunc(string(must(os.ReadFile(path))), func(r rune) bool { return r == '\n' || r == '\r' })
	changelog := string(must(os.ReadFile("../../../CHANGELOG.md")))
	present := surface(t)

	if gone := unexplained(without(released, present), changelog); len(gone) > 0 {
		t.Fatalf("these lines of api/released.txt are gone or changed:\n\n%s\n\n"+
			"Users' programs rely on each. Put the old back, and add the new beside it. If only a Go type was renamed, "+
			"keep its name in labels. If users gain by the break, give the upgrade step in CHANGELOG.md, "+
			"quote the line there in backticks, and run: %s", strings.Join(gone, "\n"), updateIt)
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(present, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if added := without(present, released); len(added) > 0 {
		t.Fatalf("these are not in api/released.txt:\n\n%s\n\n"+
			"Once released, programs rely on each. If the names are right, add them with: %s",
			strings.Join(added, "\n"), updateIt)
	}
	if !slices.Equal(released, present) {
		t.Errorf("api/released.txt is out of date; run: %s", updateIt)
	}
}

func TestALineMayGoOnlyIfTheChangelogQuotesIt(t *testing.T) {
	const changelog = "- `flag baton pass --copy bool` is gone. Pipe the brief to your clipboard's command."
	gone := []string{"command baton pass", "flag baton pass --copy bool", "flag baton pass --copy"}
	want := []string{"command baton pass", "flag baton pass --copy"}
	if got := unexplained(gone, changelog); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// unexplained returns the lines that the changelog does not quote.
func unexplained(lines []string, changelog string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return strings.Contains(changelog, "`"+line+"`")
	})
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
