package jsonl_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
)

func listOf(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }

func TestCheckCountsItems(t *testing.T) {
	var fields strings.Builder
	for i := range 2 * jsonl.MaxItems {
		fmt.Fprintf(&fields, `"%d":0,`, i)
	}
	for name, c := range map[string]struct {
		data string
		want error
	}{
		"at the limit":       {listOf(`{"a":1,"b":2}`, jsonl.MaxItems), nil},
		"past it":            {listOf("0", jsonl.MaxItems+1), jsonl.ErrTooMany},
		"in many lists":      {listOf(listOf("0", 1000), 101), jsonl.ErrTooMany},
		"as fields":          {"{" + fields.String() + `"a":0}`, jsonl.ErrTooMany},
		"commas in a text":   {`"` + listOf("0", 2*jsonl.MaxItems) + `"`, nil},
		"items that are big": {listOf(`"`+strings.Repeat("a", 64)+`"`, jsonl.MaxItems+1), nil},
	} {
		if err := jsonl.Check([]byte(c.data)); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestOnlyWhatIsDecodedCounts(t *testing.T) {
	type record struct {
		Text  string         `json:"text"`
		Raw   jsontext.Value `json:"raw"`
		Items []struct{}     `json:"items"`
	}
	long := listOf("{}", 2*jsonl.MaxItems)
	var r record
	if !jsonl.Decode([]byte(`{"skipped":`+long+`,"raw":`+long+`,"text":"a"}`), &r) || r.Text != "a" {
		t.Error("a record was dropped for what is not decoded")
	}
	if err := jsonl.DecodeStrict([]byte(`{"raw":`+long+`}`), &r); err != nil {
		t.Error(err)
	}
	if err := jsonl.DecodeStrict([]byte(`{"items":`+long+`}`), &r); !errors.Is(err, jsonl.ErrTooMany) {
		t.Errorf("the error is %v", err)
	}
	for _, text := range []string{`"a"`, `7`} { // the second is of the wrong type, which is forgiven
		if jsonl.Decode([]byte(`{"text":`+text+`,"items":`+long+`}`), &r) || len(r.Items) > jsonl.MaxItems+1 {
			t.Errorf("with the text %s, %d items were decoded", text, len(r.Items))
		}
	}
}

func TestALineOverTheLimitIsSkippedInLittleMemory(t *testing.T) {
	lines := jsonl.NewReader(strings.NewReader(strings.Repeat("a", jsonl.MaxLine+1) + "\nnext\n"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	line, err := lines.Next()
	runtime.ReadMemStats(&after)
	if err != nil || !errors.Is(line.Err, jsonl.ErrTooLong) {
		t.Fatalf("got %v and %v, want a line that is too long", err, line.Err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3*jsonl.MaxLine {
		t.Errorf("it allocated %d MiB", allocated>>20)
	}
	line, err = lines.Next()
	if err != nil || string(line.Data) != "next" {
		t.Errorf("the next line is %q, %v", line.Data, err)
	}
}
