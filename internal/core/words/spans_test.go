package words_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/words"
)

func TestSpans(t *testing.T) {
	for _, tt := range [][3]string{
		{"why is the cache slow?", "The caches are slow, and the pool is not.", "caches|slow"},
		{"history", "see orderHistory.go", "orderHistory"},
		{"订单", "第二页的订单很慢", "订单"},
		{"größe", "Die Größe stimmt", "Größe"},
	} {
		var got []string
		for _, span := range words.Spans(tt[0], tt[1]) {
			got = append(got, tt[1][span[0]:span[1]])
		}
		if strings.Join(got, "|") != tt[2] {
			t.Errorf("%s: got %q", tt[0], got)
		}
	}
}
