//go:build postgres

package hub

import (
	"errors"
	"testing"

	"github.com/baton/baton/internal/dev/pgtest"
)

func TestPostgres(t *testing.T) {
	server := pgtest.Start(t)
	conform(t, func(*testing.T) string { return server.Database() })

	t.Run("a request in progress is known to other processes", func(t *testing.T) {
		f := newFixture(t, server.Database())
		first := must(f.Lock(t.Context(), f.shop, "request"))
		defer first.Release()
		other := open(t, f.where)
		if _, err := other.Lock(t.Context(), f.shop, "request"); !errors.Is(err, ErrInProgress) {
			t.Fatalf("a second lock: %v", err)
		}
		must(other.Lock(t.Context(), f.blog, "request")).Release()
	})
}
