package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
)

// replaceIfRetyped drops a request that was interrupted only to be given again, as e, at more length.
func (d *dialogue) replaceIfRetyped(e *Exchange) {
	last := d.latest()
	if last == nil || last.Progress != Cut || slices.ContainsFunc(last.Work, isWork) {
		return
	}
	typed := []rune(last.Request.Text)
	const slip = 2 // characters, since a stray key is often why it was sent
	if len(typed) > 10*slip {
		typed = typed[:len(typed)-slip]
	}
	if !strings.HasPrefix(e.Request.Text, string(typed)) || len(e.Request.Text) <= len(last.Request.Text) {
		return
	}
	e.Context, e.Before = cmp.Or(e.Context, last.Context), cmp.Or(e.Before, last.Before)
	d.Exchanges = d.Exchanges[:len(d.Exchanges)-1]
	d.pending = len(d.Exchanges)
}

// dropCopies drops an exchange that a later one repeats, unless it led to something
// else. A resumed session repeats its history, and users repeat themselves.
func (d *dialogue) dropCopies() {
	type words struct{ text, context, source string }
	later := map[words]*Exchange{}
	var kept []*Exchange
	for _, e := range slices.Backward(d.Exchanges) {
		key := words{text.Line(e.Request.Text), e.Context, e.Request.Source}
		again := later[key]
		later[key] = e
		if again != nil && (!slices.ContainsFunc(e.Work, isWork) || sameWork(e, again)) {
			continue
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	d.Exchanges = kept
}

// sameWork reports whether the agent answered two requests alike, and changed the same files.
func sameWork(a, b *Exchange) bool {
	return lastReply(a) != "" && lastReply(a) == lastReply(b) && slices.Equal(touched(a), touched(b))
}

func touched(e *Exchange) []string {
	var paths []string
	for _, s := range e.Work {
		for _, f := range s.Files {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
