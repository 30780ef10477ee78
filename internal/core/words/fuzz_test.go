package words_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/words"
)

// A term goes between quotation marks in a query of SQLite's, which it must not be able to end.
func FuzzQuery(f *testing.F) {
	f.Add(`why didn't we raise the "pool" limit? maxOpenConns 接続プール NEAR(a b) *`)
	f.Fuzz(func(t *testing.T, question string) {
		words.Index(question)
		for _, term := range words.Query(question) {
			if term.Text == "" || strings.ContainsAny(term.Text, "\" \x00") {
				t.Errorf("the term %q", term.Text)
			}
		}
	})
}
