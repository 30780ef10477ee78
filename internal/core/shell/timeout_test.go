package shell_test

import (
	"testing"

	"github.com/baton/baton/internal/core/shell"
)

func TestOnlyAnAnswerThatLeavesARequestOpenIsATimeout(t *testing.T) {
	for _, test := range []struct {
		line, output string
		want         bool
	}{
		{"curl -si a.example/refunds -d id=1", "HTTP/2 504\n\nGateway Timeout", true},
		{"curl -s -o /dev/null -w '%{http_code}' a.example/refunds -d id=1", "502", true},
		{"curl -si --retry 2 a.example/refunds -d id=1", "HTTP/2 502\n\nHTTP/2 201\n", false},
		{"curl -si a.example/refunds -d id=1", "HTTP/2 401\n", false},
		{"./deploy.sh", "HTTP/2 504", false},
	} {
		if got := shell.Parse(test.line, ".").TimedOut(test.output); got != test.want {
			t.Errorf("%s, with %q: %v", test.line, test.output, got)
		}
	}
}
