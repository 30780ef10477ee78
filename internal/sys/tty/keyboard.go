package tty

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// A keyboard follows what the user types.
type keyboard struct {
	entered []Message
	draft   []byte
	lastKey time.Time
	pasting bool
}

// messages returns the latest that were entered, and then the draft if there is one.
func (k *keyboard) messages() []Message {
	list := slices.Clone(k.entered)
	if len(k.draft) > 1 {
		list = append(list, Message{Text: string(k.draft)})
	}
	return list
}

// follow takes the next token of input, and reports whether it is the key that takes an offer.
func (k *keyboard) follow(token string, now time.Time) bool {
	if token == pasteStart || token == pasteEnd {
		k.pasting = token == pasteStart
		return false
	}
	if k.pasting {
		k.add(strings.ReplaceAll(token, "\r", "\n"), now)
		return false
	}
	key := plainKey(token)
	switch key {
	case "\r":
		k.enter(now)
	case "\x1b\r": // with Alt or Shift
		k.add("\n", now)
	case "\x7f", "\b":
		_, size := utf8.DecodeLastRune(k.draft)
		k.draft = k.draft[:len(k.draft)-size]
	case "\x17", "\x1b\x7f": // Ctrl-W, Alt-Backspace
		k.draft = k.draft[:strings.LastIndexAny(strings.TrimRight(string(k.draft), " "), " \n")+1]
	case "\x15": // Ctrl-U
		k.draft = k.draft[:strings.LastIndex(string(k.draft), "\n")+1]
	case "\x03": // Ctrl-C
		k.draft = nil
	default:
		k.add(key, now)
	}
	return key == offerKey
}

// add adds text to the draft, and ignores any other key.
func (k *keyboard) add(text string, now time.Time) {
	if text == "" || text != "\n" && text != "\t" && isControl(rune(text[0])) {
		return
	}
	if len(k.draft) == 1 && now.Sub(k.lastKey) > 3*time.Second { // one key alone has answered a menu
		k.enter(k.lastKey)
	}
	k.draft = append(k.draft, text...)
	k.lastKey = now
}

func (k *keyboard) enter(now time.Time) {
	const most = 100
	if line, goesOn := strings.CutSuffix(string(k.draft), `\`); goesOn {
		k.draft = []byte(line + "\n")
		return
	}
	k.entered = append(k.entered, Message{Text: string(k.draft), Entered: now})
	k.entered = k.entered[max(0, len(k.entered)-most):]
	k.draft = nil
}

// plainKey returns what a plain terminal sends for a key that came in the kitty keyboard protocol, or
// as xterm's modifyOtherKeys. That is "" for a key's release. Any other token is returned as it is.
func plainKey(token string) string {
	params, final := controlSequence(token)
	fields := append(strings.Split(params, ";"), "", "")
	switch {
	case final == 'u' && !strings.HasPrefix(params, "?"):
		return keyOf(numbers(fields[0]), numbers(fields[1]))
	case final == '~' && fields[0] == "27":
		return keyOf(numbers(fields[2]), numbers(fields[1]))
	}
	return token
}

// numbers parses the parts of a parameter, such as "93::5". One that is left out is 0.
func numbers(param string) (list [3]int) {
	for i, part := range strings.SplitN(param, ":", len(list)) {
		list[i], _ = strconv.Atoi(part)
	}
	return list
}

// keyOf takes a key's codes (its own, with Shift, and on a US keyboard), and its modifiers and event.
func keyOf(codes, state [3]int) string {
	const shift, alt, ctrl, release = 1, 2, 4, 3
	key, held := rune(codes[0]), max(state[0], 1)-1
	switch {
	case state[1] == release, unicode.Is(unicode.Co, key): // keys without text have private codes
		return ""
	case key == '\r' && held&(shift|alt|ctrl) != 0:
		return "\x1b\r"
	case held&ctrl != 0 && key == '5': // as on a plain terminal, for keyboards that have no key for ]
		return offerKey
	case held&ctrl != 0:
		return controlKey(rune(cmp.Or(codes[2], codes[0])))
	case held&alt != 0:
		return "\x1b" + string(key)
	case held&shift != 0:
		return string(cmp.Or(rune(codes[1]), unicode.ToUpper(key)))
	}
	return string(key)
}

func controlKey(key rune) string {
	if key < '@' || key > 'z' {
		return ""
	}
	return string(key & 0x1f)
}
