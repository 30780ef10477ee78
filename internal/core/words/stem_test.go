package words_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/words"
)

func stems(text string) (list []string) {
	words.EachStem(text, func(stem []byte, _ int) { list = append(list, string(stem)) })
	return list
}

func TestTheFormsOfAWordShareAStem(t *testing.T) {
	seen := map[string]string{}
	for _, forms := range []string{
		"cache caches cached caching",
		"retry retries retried",
		"migrate migrated migration migrations",
		"commit commits committed",
		"class classes",
		"status",
		"Café cafe",
		"кэширование кэширования",
		"3f9a2c1 3f9a2c1e 3f9a2c1e77b0",
		"3f9a2c2",
	} {
		list := slices.Compact(stems(forms))
		if len(list) != 1 {
			t.Errorf("%s: got the stems %q", forms, list)
		}
		if other, taken := seen[list[0]]; taken {
			t.Errorf("%q and %q share the stem %q", forms, other, list[0])
		}
		seen[list[0]] = forms
	}
}

// A question is stemmed by one function and the index by the other, so a word on which they differ is never found.
func TestEachStemAgreesWithStem(t *testing.T) {
	pieces := strings.Fields("parse Order HTTP ies ing 42 _ - . / é É ß 注文 キャ база 🙂 ́ \xff")
	pieces = append(pieces, " ", "\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var b strings.Builder
		for range 1 + random.IntN(6) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		var want []string
		for term := range strings.FieldsSeq(words.Index(b.String())) {
			want = append(want, words.Stem(term))
		}
		if got := stems(b.String()); !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", b.String(), got, want)
		}
	}
}

func TestSynonymsGoBothWays(t *testing.T) {
	lint, eslint := words.Stem("linting"), words.Stem("eslint")
	if !slices.Contains(words.Synonyms(lint), eslint) || !slices.Contains(words.Synonyms(eslint), lint) {
		t.Errorf("got %q and %q", words.Synonyms(lint), words.Synonyms(eslint))
	}
	if slices.Contains(words.Synonyms(lint), lint) || len(words.Synonyms("int")) > len(words.Synonyms(words.Stem("integer"))) {
		t.Errorf("a word stands for itself, or for one that it is a part of: %q", words.Synonyms("int"))
	}
}
