package agent

import (
	"slices"
	"sync"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
)

// withoutMirrors returns a function that drops the sessions which are only lesser copies of those in a
// [spec.Mirrored] client's stores. Which copy was written last makes no difference, or a session
// would keep changing its transcript. The stores are listed once, and only if there is a file to ask about.
func withoutMirrors(c Client, env Env, prefix string) func([]trail.Session) []trail.Session {
	mirrored, ok := c.Format.(spec.Mirrored)
	if !ok {
		return func(list []trail.Session) []trail.Session { return list }
	}
	stored := sync.OnceValue(func() map[string]bool {
		ids := map[string]bool{}
		for _, path := range mirrored.Stores(env.Get) {
			list, _ := sessionsIn(path, []Client{c}, wanted{prefix: prefix}) // if it cannot be read, the copies must do
			for _, s := range list {
				ids[s.ID] = true
			}
		}
		return ids
	})
	return func(list []trail.Session) []trail.Session {
		isCopy := func(s trail.Session) bool { return !isDatabase(c.Format, s.Path) && stored()[s.ID] }
		return slices.DeleteFunc(list, isCopy)
	}
}
