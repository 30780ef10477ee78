// Package secret removes credentials from text before it is hashed, stored or
// printed.
//
// A secret is recognised by its own form (a vendor's prefix, a private key, a
// JWT), by where it stands (after a telling name, in a header, in a URL), or by
// being one of the values that a [Known] was given.
// Randomness alone never counts, so hashes and ids pass through. Where a value
// could as well be code or prose it is kept, because a person's words must
// travel unchanged.
//
// Entry ids are hashes of redacted text: a change to the rules changes the id
// that the affected text gets from then on.
package secret

import "strings"

// Marker stands where a secret was.
const Marker = "[redacted]"

// maxPasses bounds the work on text built so that each replacement uncovers
// another secret. Ordinary text settles after one or two replacing passes.
const maxPasses = 8

// Redact returns s with every secret replaced by a marker.
//
// It is deterministic and idempotent, takes time linear in len(s), keeps valid
// UTF-8 valid, and returns s without allocating when there is no secret. Text
// that does not settle within a fixed number of passes is replaced as a whole.
func Redact(s string) string { return redact(s, false) }

// RedactName is [Redact] for a name that a program looks things up by. There a colon
// with no space after it only joins parts, as in "reset_password:step2".
func RedactName(s string) string { return redact(s, true) }

func redact(s string, isName bool) string {
	// A marker changes the context of its neighbours, so only a pass that
	// finds nothing proves that a second call would find nothing either.
	for range maxPasses {
		sc := scanner{text: s, inName: isName}
		sc.scan()
		if sc.done == 0 {
			return s
		}
		s = string(append(sc.out, s[sc.done:]...))
	}
	return Marker
}

// A scanner makes one pass over a text.
//
// To keep the pass linear, a matcher that hides nothing may read only a bounded
// stretch, or one that ends where the same matcher would next start.
type scanner struct {
	text     string
	inName   bool // see [RedactName]
	done     int  // text[:done] has been written to out
	out      []byte
	collect  bool // note what is hidden, in hidden
	hidden   []string
	judged   int      // the end of the last [suspect]
	command  *command // the program whose arguments are being read, if it has a rule
	operands int      // plain words since that program's name
}

// hide replaces text[from:to] with the marker and reports whether it did.
func (sc *scanner) hide(from, to int) bool {
	if from < sc.done || from >= to || sc.text[from:to] == Marker {
		return false
	}
	if sc.collect {
		sc.hidden = append(sc.hidden, sc.text[from:to])
	}
	if sc.out == nil {
		sc.out = make([]byte, 0, len(sc.text)+len(Marker))
	}
	sc.out = append(sc.out, sc.text[sc.done:from]...)
	sc.out = append(sc.out, Marker...)
	sc.done = to
	return true
}

// scan offers each word and each piece of punctuation to the matchers that can
// start there.
func (sc *scanner) scan() {
	s := sc.text
	for i := 0; i < len(s); {
		next := i + 1
		switch seen := classes[s[i]]; seen {
		case letter, digit:
			for next < len(s) && classes[s[next]]&(letter|digit) != 0 {
				seen |= classes[s[next]]
				next++
			}
			sc.word(i, next, seen)
		case sign:
			next = sc.punctuation(i)
		}
		i = max(next, sc.done)
	}
}

// A class is what a byte is to [scanner.scan]. Most punctuation has none, and starts no matcher.
type class uint8

const (
	letter class = 1 << iota
	digit
	sign // one that [scanner.punctuation] handles
)

var classes = func() (table [256]class) {
	for c := range byte(0x80) {
		switch {
		case isLetter(c):
			table[c] = letter
		case isDigit(c):
			table[c] = digit
		case oneOf(c, ":=-@<>\n|&;\\%\x1b"):
			table[c] = sign
		}
	}
	return table
}()

// word handles the run of letters and digits in text[from:to], which has the given classes.
func (sc *scanner) word(from, to int, has class) {
	s := sc.text
	if from+1 < len(s) && sc.vendorToken(from) {
		return
	}
	if at(s, to) == ' ' {
		sc.noteCommand(from, to)
		sc.phrase(from, to)
	} else {
		switch s[from:to] {
		case "env", "ENV", "getenv", "Getenv", "environ", "define", "getProperty":
			sc.envDefault(to)
		}
	}
	if sc.inName {
		return // its parts are ids, whatever words they follow
	}
	if has == letter|digit || has == digit && (oneOf(at(s, from-1), symbols) || oneOf(at(s, to), symbols)) {
		sc.suspect(from, to)
	}
}

// punctuation handles the byte at i and returns where scanning goes on. It
// steps over escapes, whose last letter would otherwise join the next word.
func (sc *scanner) punctuation(i int) int {
	s := sc.text
	switch s[i] {
	case ':':
		sc.colon(i)
	case '=':
		sc.assignment(i)
	case '-':
		if !sc.privateKey(i) {
			sc.flag(i)
		}
	case '@':
		sc.dataSource(i)
	case '<':
		if at(s, i+1) == '<' {
			sc.here(i)
		}
	case '>':
		sc.element(i)
	case '\n', '|', '&', ';':
		sc.endCommand(i)
	case '\\':
		if at(s, i+1) == 'n' {
			sc.endCommand(i)
		}
		return i + escapeLen(s[i:])
	case '%', '\x1b':
		return i + escapeLen(s[i:])
	}
	return i + 1
}

// colon handles the ":" at i, which may belong to a URL, a bot token, a .pgpass line or an assignment.
func (sc *scanner) colon(i int) {
	if strings.HasPrefix(sc.text[i:], "://") {
		sc.url(i + len("://"))
		return
	}
	if sc.telegramToken(i) {
		return
	}
	if sc.inName && isAlnum(at(sc.text, i+1)) || sc.pgpass(i) {
		return
	}
	sc.assignment(i)
}
