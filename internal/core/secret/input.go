package secret

import (
	"strings"

	"github.com/baton/baton/internal/core/secret/spelling"
)

// This file has the secrets that a command is given on its standard input.

// readers are signs that a command reads a secret from its input.
var readers = [...]string{
	"password-stdin", "token-stdin", "--with-token", "--passphrase-fd", "--ask-pass", "sudo -S", "sudo -kS", "passwd",
	"secret set", "secret put", "secret create", "secrets create", "secrets versions add", "env add", "kinit",
	"cryptsetup", "pass stdin", "passin stdin", " login",
}

func readsSecret(command string) bool {
	for _, sign := range &readers {
		if strings.Contains(command, sign) {
			return !strings.Contains(command, "grep") && !strings.Contains(command, "/passwd")
		}
	}
	return false
}

func inCommand(c byte) bool { return !oneOf(c, "\n|;&") }

// piped hides what echo or printf, whose name ends at i, gives to a command that reads a secret.
func (sc *scanner) piped(i int) {
	s := sc.text
	v := valueAt(s, i+1)
	if text := v.in(s); len(text) <= len(`%s\n`) && oneOf(at(text, 0), "-%") { // a flag or a format
		end := skip(s, v.to, 4, func(c byte) bool { return c != ' ' })
		v = valueAt(s, skip(s, end, 1, isBlank))
	}
	bar := skip(s, v.to, spelling.MaxEscapes+2, func(c byte) bool { return isQuote(c) || c == ' ' || c == '\\' })
	if at(s, bar) != '|' {
		return
	}
	command := s[bar+1 : skip(s, bar+1, window, inCommand)]
	if !readsSecret(command) {
		return
	}
	if user := strings.IndexByte(v.in(s), ':'); user > 0 && strings.Contains(command, "chpasswd") {
		v.from += user + 1
	}
	sc.hideInput(v)
}

// here hides a here-string, or a here-document of one line, of a command that reads a secret.
// Its "<<" is at i.
func (sc *scanner) here(i int) {
	s := sc.text
	if at(s, i-1) == '<' || !readsSecret(s[skipBack(s, i, window, inCommand):i]) {
		return
	}
	if at(s, i+2) == '<' {
		sc.hideInput(valueAt(s, skip(s, i+3, 1, isBlank)))
		return
	}
	line := skip(s, i, maxName, func(c byte) bool { return c != '\n' })
	if at(s, line) != '\n' {
		return
	}
	if v := bareAt(s, line+1); lineBreakAt(s, v.to) {
		sc.hideInput(v)
	}
}

func (sc *scanner) hideInput(v value) {
	if text := v.in(sc.text); len(text) > 1 && !placeholder(text) && !listed(text, descriptions) {
		sc.hideValue(v)
	}
}
