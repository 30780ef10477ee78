package scenario

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// dice makes every choice of one scenario. It takes only raw numbers from PCG,
// whose sequence is fixed, so a seed means the same under every Go version.
type dice struct {
	source *rand.PCG
	// area and same are the slots that keep their value from one template to the next.
	area, same string
}

// between returns a number from low to high, both included.
func (d *dice) between(low, high int) int { return low + int(d.source.Uint64()%uint64(high-low+1)) }

func (d *dice) chance(percent int) bool { return d.between(1, 100) <= percent }

func pick[T any](d *dice, list []T) T { return list[d.between(0, len(list)-1)] }

func shuffled[T any](d *dice, list []T) []T {
	list = slices.Clone(list)
	for i := range list {
		j := d.between(0, i)
		list[i], list[j] = list[j], list[i]
	}
	return list
}

var (
	slot     = regexp.MustCompile(`<[a-z]+>`)
	labelled = regexp.MustCompile(`⟦(.*?)⟧`)
	unmark   = strings.NewReplacer("⟦", "", "⟧", "")
)

// fill returns a template with its slots filled, and the labels in it.
func (d *dice) fill(template string) (text string, labels []string) {
	text = slot.ReplaceAllStringFunc(template, func(name string) string {
		name = strings.Trim(name, "<>")
		switch name {
		case "area":
			return d.area
		case "same":
			return d.same
		case "n":
			return strconv.Itoa(d.between(100, 999))
		case "d":
			return strconv.Itoa(d.between(2, 9))
		}
		return pick(d, slots[name])
	})
	for _, m := range labelled.FindAllStringSubmatch(text, -1) {
		labels = append(labels, m[1])
	}
	return unmark.Replace(text), labels
}

func (d *dice) text(template string) string {
	text, _ := d.fill(template)
	return text
}

// repeat fills a template from low to high times, one to a line.
func (d *dice) repeat(template string, low, high int) string {
	list := make([]string, d.between(low, high))
	for i := range list {
		list[i] = d.text(template)
	}
	return strings.Join(list, "\n")
}
