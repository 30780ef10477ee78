package words_test

import (
	"testing"

	"github.com/baton/baton/internal/core/words"
)

func TestMistyped(t *testing.T) {
	for _, tt := range []struct {
		name, known string
		want        bool
	}{
		{"slow-ordrs", "slow-orders", true},
		{"slow-odrers", "slow-orders", true},
		{"slow-order", "slow-orders", true},
		{"slw-orders", "slow-orders", true},
		{"Slow Orders", "slow-orders", true},
		{"sloworders", "slow-orders", true},
		{"feat/autentcation", "feat/authentication", true},
		{"заказв", "заказы", true},
		{"fast-orders", "slow-orders", false},
		{"slow-orders-2", "slow-orders", false},
		{"step-2", "step-1", false},
		{"release1", "release2", false},
		{"v1-12", "v11-2", false},
		{"fix-ci", "fix-ui", false},
		{"---", "+++", false},
	} {
		if got := words.Mistyped(tt.name, tt.known); got != tt.want {
			t.Errorf("%q for %q: got %v", tt.name, tt.known, got)
		}
	}
}
