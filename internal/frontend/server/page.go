package server

import (
	"cmp"
	"slices"
)

// A page is part of a list. If there is more, Next is the "after" parameter for the following page.
type page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

func (c *call) limit() int { return cmp.Or(c.number("limit"), 100) }

// firstPage returns the start of a list.
func firstPage[T any](c *call, list []T, name func(T) string) page[T] {
	if limit := c.limit(); len(list) > limit {
		return page[T]{list[:limit], name(list[limit-1])}
	}
	return page[T]{Items: list}
}

// pageOf returns the page that is asked for, of a whole list.
func pageOf[T any](c *call, list []T, name func(T) string) (page[T], error) {
	if after := c.query("after"); after != "" {
		i := slices.IndexFunc(list, func(item T) bool { return name(item) == after })
		if i < 0 {
			return page[T]{}, invalid(`after must be the "next" value of an earlier page; start again without it`)
		}
		list = list[i+1:]
	}
	return firstPage(c, list, name), nil
}
