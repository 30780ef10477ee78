package jsonl_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/jsonl"
)

const (
	record = `{"type":"user","text":"a \"}\" {, and \\","more":{"list":[{"n":1}]}}`
	other  = `{"n":2}`
	nuls   = "\x00\x00\x00"
)

func salvaged(t testing.TB, input string) (records string, size int64) {
	t.Helper()
	line, err := jsonl.NewReader(strings.NewReader(input)).Next()
	if err != nil {
		t.Fatal(err)
	}
	list, size := line.Salvage()
	return string(bytes.Join(list, []byte("\n"))), size
}

func TestSalvage(t *testing.T) {
	escapes := `{"text":"` + strings.Repeat("[0m", 2*jsonl.MaxDepth) + `"}`
	deep := `{"a":` + strings.Repeat("[", jsonl.MaxDepth) + strings.Repeat("]", jsonl.MaxDepth) + "}"
	for name, tt := range map[string]struct{ line, want string }{
		"after half a record":              {`{"text":"Wor` + record, record},
		"after half a sentence":            {`{"text":"First, ` + record, record},
		"after two halves":                 {`{"text":"Wor{"te` + record + other, record + "\n" + other},
		"before half a record":             {record + `{"text":"Wor`, record},
		"among NULs":                       {nuls + record + nuls + other + nuls, record + "\n" + other},
		"after half a record and NULs":     {`{"message":` + nuls + record, record},
		"with brackets in its text":        {`{"text":"Wor` + escapes, escapes},
		"nested in a torn one":             {`{"message":` + record, ""},
		"listed in a torn one":             {`{"messages":[` + other + ", " + record, ""},
		"nested in the second of two":      {`{"text":"Wor{"message":` + record, ""},
		"nested, with a real one after it": {`{"message":` + record + other, other},
		"nested, after a hole":             {`{"mess` + nuls + record + `,"n":1}`, ""},
		"quoted in a torn one":             {`{"text":"see {\"type\":\"user\"}`, ""},
		"braces in a torn text":            {`{"text":"func() {}`, ""},
		"too deep":                         {nuls + deep, ""},
	} {
		if got, _ := salvaged(t, tt.line+"\r\n"); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestSalvageWhereverARecordIsTorn(t *testing.T) {
	for cut := 1; cut < len(record); cut++ {
		torn := record[:cut]
		if got, _ := salvaged(t, torn); got != "" {
			t.Errorf("%s gave %s", torn, got)
		}
		want := other
		if strings.HasSuffix(torn, `":`) || strings.HasSuffix(torn, "[") {
			want = "" // the torn record could go on so
		}
		if got, _ := salvaged(t, torn+other); got != want {
			t.Errorf("%s gave %q, want %q", torn+other, got, want)
		}
	}
}

func TestSalvageSaysHowFarItRead(t *testing.T) {
	read := " " + nuls + record
	if _, size := salvaged(t, read+nuls+`{"text":"still being `); size != int64(len(read)) {
		t.Errorf("got %d, want %d", size, len(read))
	}
}

func BenchmarkSalvage(b *testing.B) {
	for name, unit := range map[string]string{
		"NULs": "\x00", "braces": "{", "halves": `{"a":"b`, "records": other, "holes": other + "\x00", "quotes": `\\\"}`,
	} {
		line := "x" + strings.Repeat(unit, (4<<20)/len(unit)) + other
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				salvaged(b, line)
			}
		})
	}
}
