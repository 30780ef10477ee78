package ledger

import "slices"

// insert adds id to a sorted set.
func insert(set []Hash, id Hash) []Hash {
	i, found := slices.BinarySearch(set, id)
	if found {
		return set
	}
	return slices.Insert(set, i, id)
}

// filter returns the elements of list for which keep holds, in a new slice.
func filter[T any](list []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range list {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}
