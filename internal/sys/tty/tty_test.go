package tty

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func split(t *testing.T, data string) []string {
	t.Helper()
	list, rest := tokens(data)
	if rest != "" {
		t.Fatalf("%q is left of %q", rest, data)
	}
	return list
}

func FuzzNoByteIsLostOrMoved(f *testing.F) {
	f.Add("é\x1b[?25h\x1b]0;title\a\x1bP+q\x1b\\\x1b(B\x1b\x1b[A\xff\r", 1)
	f.Add("\x1b[\x1b]unfinished\x1b[0;;1H\x1b[9999;9999Hx\x1b[;;u\x1b[27~\x1b[?h", 9)
	f.Fuzz(func(t *testing.T, data string, cut int) {
		cut = min(max(cut, 0), len(data))
		first, rest := tokens(data[:cut])
		second, rest := tokens(rest + data[cut:])
		list := slices.Concat(first, second)
		s := screen{rows: 24, cols: 80}
		if got := s.print(list) + rest; got != data {
			t.Errorf("%q became %q", data, got)
		}
		var k keyboard
		for _, token := range list {
			k.follow(token, time.Time{})
		}
	})
}

func TestTheKeyIsKnownInEveryEncoding(t *testing.T) {
	for input, want := range map[string]bool{
		"\x1d": true, "\x1b[93;5u": true, "\x1b[93;133:1u": true, "\x1b[27;5;93~": true, "\x1b[1098::93;5u": true, "\x1b[53;5u": true,
		"]": false, "\x1b[93u": false, "\x1b[93;5:3u": false, "\x1b[?93u": false, pasteStart + "\x1d" + pasteEnd: false,
	} {
		var k keyboard
		got := slices.ContainsFunc(split(t, input), func(token string) bool { return k.follow(token, time.Now()) })
		if got != want {
			t.Errorf("%q takes the offer: %v", input, got)
		}
	}
}

func TestTypingIsFollowed(t *testing.T) {
	for input, want := range map[string]string{
		"first\rsecond":                                            "first ⏎|second",
		"cafés\x7f\x7fe au\x17lait":                                "cafe lait",
		"one\x1b[13;2utwo\\\rthree\nfour\x15":                      "one\ntwo\nthree\n",
		"gone\x03kept":                                             "kept",
		pasteStart + "a\rb" + pasteEnd + "\x1b[13u":                "a\nb ⏎",
		"\x1b[104;2u\x1b[104;2:3u\x1b[57441;2u\x1b[105u":           "Hi",
		"no\x1b[<0;3;4M\x1b[I\x1b]11;rgb:0/0/0\a\x1b[?1u\x1bOAise": "noise",
	} {
		var k keyboard
		for _, token := range split(t, input) {
			k.follow(token, time.Now())
		}
		var got []string
		for _, m := range k.messages() {
			if !m.Entered.IsZero() {
				m.Text += " ⏎"
			}
			got = append(got, m.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, want %q", input, got, want)
		}
	}
}

func TestAnAnswerToAMenuIsNoPartOfADraft(t *testing.T) {
	var k keyboard
	now := time.Now()
	k.follow("1", now)
	k.follow("and the docs", now.Add(time.Minute))
	if got := k.messages(); got[len(got)-1].Text != "and the docs" {
		t.Errorf("got %+v", got)
	}
}

func TestWhatAProgramLeftOnIsUndone(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[?1049h\x1b[?25l\x1b[>1u\x1b[<u\x1b[?25h\x1b[?1049l": "",
		"\x1b[>7u\x1b[?1049h\x1b[>7u\x1b[>1u":                     "\x1b[<2u\x1b[?1049l\x1b[<1u",
		"\x1b[?1003;1006h\x1b[?25l\x1b[>4;2m":                     "\x1b[?1003l\x1b[?1006l\x1b[?25h\x1b[>4m",
	} {
		var s screen
		s.print(split(t, output))
		if got := s.modes.undo(); got != want {
			t.Errorf("%q is undone by %q, want %q", output, got, want)
		}
	}
}

func TestARowIsReadWholeThoughOnlyItsChangesArePrinted(t *testing.T) {
	var s screen
	s.print(split(t, "\x1b[5;3H\x1b[31mwaiting \x1b[1mto retry"))
	s.shown.take()
	s.print(split(t, "\x1b[5;11H2h\x1b[5;14Hl\x1b[5;16Hft "))
	if got := s.shown.take(); !strings.Contains(got, "waiting 2h left") {
		t.Errorf("got %q", got)
	}
	if got := s.shown.take(); got != "" {
		t.Errorf("with nothing new, got %q", got)
	}
}
