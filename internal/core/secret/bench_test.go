package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkSource scans this package's own code, a hard case: it is dense in
// keywords, and examples in its comments force a second pass.
func BenchmarkSource(b *testing.B) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		b.Fatal(err)
	}
	var source []byte
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		data, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		source = append(source, data...)
	}
	benchmark(b, string(source))
}

// BenchmarkRepetition repeats the start of a match. A linear scan has the same
// throughput at both sizes.
func BenchmarkRepetition(b *testing.B) {
	for _, unit := range []string{
		"sk-", "eyJ-", "a://b:", "token=", "token:$", `token="`, `token=\"`, "password=a ", "-", "@tcp(", "<secret>",
		"Otter7739 ", "|Otter7739\n", "data:\n ", "<<", `echo "`, `env("TOKEN",`, "a@",
		"Cookie:a=$b;", "Authorization: Digest ", "curl -u ", pem("BEGIN", "PRIVATE KEY"), pem("END", "PRIVATE KEY") + "\n",
	} {
		b.Run(unit+"/64KB", func(b *testing.B) { benchmark(b, strings.Repeat(unit, 1<<16/len(unit))) })
		b.Run(unit+"/1MB", func(b *testing.B) { benchmark(b, strings.Repeat(unit, 1<<20/len(unit))) })
	}
}

func benchmark(b *testing.B, text string) {
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		Redact(text)
	}
}
