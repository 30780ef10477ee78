package receipt

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell/watch"
	"github.com/baton/baton/internal/core/text"
)

// window is how much output is held at once, for a tail or for a match. A tail
// is cut from it only after redaction, since half a secret is not recognised.
const window = 64 << 10

// An output is what is kept of all that a command prints, in bounded memory.
type output struct {
	mu       sync.Mutex
	digest   hash.Hash
	both     tail // the streams in their order of arrival
	stdout   tail
	matchers []*matcher
	matched  map[string]bool // the patterns that were found, by their source
	tally    *watch.Tally    // or nil
	tallied  []io.Closer
}

func newOutput() *output { return &output{digest: sha256.New(), matched: map[string]bool{}} }

// stream returns the writer for one of the command's streams.
func (o *output) stream(isStdout bool, patterns []*regexp.Regexp) io.Writer {
	m := &matcher{patterns: patterns, matched: o.matched}
	o.matchers = append(o.matchers, m)
	tally := io.Discard
	if o.tally != nil {
		lines := o.tally.Stream()
		tally, o.tallied = lines, append(o.tallied, lines)
	}
	return writerFunc(func(p []byte) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.digest.Write(p)
		o.both.write(p)
		m.write(p)
		_, _ = tally.Write(p)
		if isStdout {
			o.stdout.write(p)
		}
	})
}

// close looks for the patterns in what is still held, and returns the digest of all output.
func (o *output) close() ledger.Hash {
	for _, m := range o.matchers {
		m.match(m.held)
	}
	for _, lines := range o.tallied {
		_ = lines.Close()
	}
	return ledger.Hash(hex.EncodeToString(o.digest.Sum(nil)))
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// A tail holds the end of a stream: at least its last window.
type tail struct {
	held []byte
	cut  bool // whether the start was dropped
}

func (t *tail) write(p []byte) {
	if len(t.held) > 2*window {
		t.held = slices.Delete(t.held, 0, len(t.held)-window)
		t.cut = true
	}
	t.held = append(t.held, p...)
}

// A matcher looks for patterns in a stream. It finds any match of up to a
// window's length, in the text as it would be read: without colours, and with
// "\n" for every line end.
type matcher struct {
	patterns []*regexp.Regexp
	matched  map[string]bool
	held     []byte
}

func (m *matcher) write(p []byte) {
	if len(m.matched) == len(m.patterns) {
		return
	}
	m.held = append(m.held, p...)
	if len(m.held) < 8*window {
		return
	}
	// Cut between lines where there are any, so that ^ and $ keep their meaning.
	end := len(m.held)
	if i := bytes.LastIndexByte(m.held[end-window:], '\n'); i >= 0 {
		end += i - window
	}
	m.match(m.held[:end])

	// Keep the last window, in which a match may have begun.
	start := end - window
	if i := bytes.LastIndexByte(m.held[start-window:start], '\n'); i >= 0 {
		start += i + 1 - window
	}
	m.held = slices.Delete(m.held, 0, start)
}

func (m *matcher) match(data []byte) {
	plain := text.Plain(string(bytes.TrimRight(data, "\r\n")))
	for _, re := range m.patterns {
		if !m.matched[re.String()] && re.MatchString(plain) {
			m.matched[re.String()] = true
		}
	}
}
