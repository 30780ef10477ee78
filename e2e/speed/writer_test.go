package speed

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A writer makes up the texts of a project's sessions. Its words follow Zipf's law: first come those of any
// English text, then those of any program, and then 20,000 that are invented.
type writer struct {
	*rand.Rand
	ranks *rand.Zipf
}

var commonWords = strings.Fields(`the to a and is in of that it for with this on not be as from now when but so if are
	test file we can the all will by only has new one change error run no then also code which use was before after
	function check call add because should line still return case path already need update value type first each
	commit branch fix read write same into there name field other without build set request config data string
	failed package method server client list default remove create result output missing version user log pass
	order cache query index table handler timeout retry token session lock queue batch limit stream large slow
	parse format flag option schema migration header response worker buffer memory thread import export merge`)

const inventedWords = 20_000

func newWriter(seed uint64) writer {
	r := rand.New(rand.NewPCG(seed, 1))
	return writer{r, rand.NewZipf(r, 1.1, 3, uint64(len(commonWords)+inventedWords-1))}
}

// invented returns a word of letters that is different for each n.
func invented(n int) string {
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	var word []byte
	for n += len(consonants) * len(vowels); n > 0; n /= len(consonants) * len(vowels) {
		word = append(word, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(word) + "n"
}

func (w writer) word() string {
	rank := int(w.ranks.Uint64())
	if rank < len(commonWords) {
		return commonWords[rank]
	}
	return invented(rank - len(commonWords))
}

// term returns the name of a part of the project. Some parts are worked on much more than others.
func (w writer) term() string { return invented(w.around(60, 150) % inventedWords) }

func (w writer) chance(share float64) bool { return w.Float64() < share }

func (w writer) pick(list ...string) string { return list[w.IntN(len(list))] }

// around returns a positive number from the log-normal distribution with a median and a mean, less its far end.
func (w writer) around(median, mean float64) int {
	spread := math.Sqrt(2 * math.Log(mean/median))
	return int(math.Ceil(median * math.Exp(spread*min(w.NormFloat64(), 2.7))))
}

func (w writer) words(n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = w.word()
	}
	return strings.Join(list, " ")
}

func (w writer) identifier() string { return w.word() + capitalized(w.word()) }

func capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func (w writer) path() string { return "internal/" + invented(w.IntN(30)) + "/" + w.term() + ".go" }

// fill joins what piece returns until there are size bytes.
func fill(size int, piece func() string) string {
	var b strings.Builder
	for b.Len() < size {
		b.WriteString(piece())
	}
	return b.String()
}

// prose returns Markdown of about size bytes.
func (w writer) prose(size int) string {
	return strings.TrimSpace(fill(size-30, func() string {
		if w.chance(0.3) {
			return fmt.Sprintf("%s `%s` %s.\n- ", capitalized(w.words(4)), w.identifier(), w.words(5))
		}
		return capitalized(w.words(4+w.IntN(12))) + w.pick(". ", ". ", ", and so on. ", ".\n\n")
	}) + "That is " + w.words(3) + ".")
}

// code returns about size bytes of a program.
func (w writer) code(size int) string {
	return fill(size, func() string {
		switch w.IntN(5) {
		case 0:
			return "\t// " + w.words(8) + "\n"
		case 1:
			return fmt.Sprintf("\tif err != nil {\n\t\treturn fmt.Errorf(\"%s: %%w\", err)\n\t}\n", w.words(3))
		case 2:
			return fmt.Sprintf("}\n\nfunc %s(ctx context.Context, %s string) error {\n", w.identifier(), w.word())
		}
		return fmt.Sprintf("\t%s, err := %s.%s(ctx, %s)\n", w.identifier(), w.word(), w.identifier(), w.word())
	})
}

// opaque returns size characters that mean nothing, as a signature does.
func (w writer) opaque(size int) string {
	data := make([]byte, size*3/4)
	for i := range data {
		data[i] = byte(w.Uint32())
	}
	return base64.RawURLEncoding.EncodeToString(data)
}
