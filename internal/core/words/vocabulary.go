package words

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	// Each line of synonyms.txt has English words that stand for each other in talk about software.
	//
	//go:embed synonyms.txt
	synonyms string
	// common.txt has the English words that any request to an agent may have, whatever it is about.
	//
	//go:embed common.txt
	common string
)

// Synonyms returns the stems of the words that may stand for the one with a given stem.
func Synonyms(stem string) []string {
	if len(stem) < 2 {
		return nil
	}
	var found []string
	for line := range strings.Lines(synonyms) {
		if !strings.Contains(line, stem) { // a stem starts its word, and this is quicker than any table is to build
			continue
		}
		group := strings.Fields(line)
		for i, word := range group {
			group[i] = Stem(word)
		}
		if slices.Contains(group, stem) {
			found = append(found, group...)
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(other string) bool { return other == stem })
}

var commonStems = sync.OnceValue(func() map[string]bool {
	stems := make(map[string]bool, 512)
	for word := range strings.FieldsSeq(common) {
		stems[Stem(word)] = true
	}
	return stems
})

// IsCommon reports whether a stem is so usual in requests that it says nothing of their subject.
func IsCommon(stem string) bool { return commonStems()[stem] || IsFiller(stem) }
