package ledger

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/secret"
)

// MaxBody is the size limit of an entry or a reason, in bytes of its stored form.
const MaxBody = 64 << 10

// An Entry is immutable content. Author, time and links are not part of it,
// so the same reasoning has the same id wherever it is written.
type Entry struct {
	Kind  Kind     `json:"kind"`
	Scope Scope    `json:"scope"`
	Text  string   `json:"text"`
	Why   string   `json:"why,omitempty"`
	On    []string `json:"on,omitempty"`

	DoneWhen  string `json:"done_when,omitempty"`
	ReplyTo   string `json:"reply_to,omitempty"`
	WaitingOn string `json:"waiting_on,omitempty"`
	Due       string `json:"due,omitempty"`
	Every     string `json:"every,omitempty"`
	Command   string `json:"command,omitempty"`
	PassMeans string `json:"pass_means,omitempty"`
	FailMeans string `json:"fail_means,omitempty"`
	Observed  string `json:"observed,omitempty"`
	How       string `json:"how,omitempty"`

	Nonce string `json:"nonce,omitempty"`
	// Session and Through say what a handoff carried: that many of the first
	// steps of that session's trail.
	Session string `json:"session,omitempty"`
	Through int    `json:"through,omitzero"`
}

// field is a text field of an entry, and the kinds that may have it (nil: all).
type field struct {
	name  string
	value *string
	kinds []Kind
}

func (e *Entry) fields() []field {
	return []field{
		{"text", &e.Text, nil},
		{"why", &e.Why, nil},
		{"done_when", &e.DoneWhen, []Kind{Goal}},
		{"reply_to", &e.ReplyTo, []Kind{Goal}},
		{"waiting_on", &e.WaitingOn, []Kind{Todo}},
		{"due", &e.Due, []Kind{Todo}},
		{"every", &e.Every, []Kind{Todo}},
		{"command", &e.Command, []Kind{Next, Check}},
		{"pass_means", &e.PassMeans, []Kind{Next}},
		{"fail_means", &e.FailMeans, []Kind{Next}},
		{"observed", &e.Observed, []Kind{DeadEnd}},
		{"how", &e.How, []Kind{Finding}},
	}
}

// Texts returns the authored text fields that e has, its main text first.
func (e Entry) Texts() []string {
	var texts []string
	for _, f := range e.fields() {
		if *f.value != "" {
			texts = append(texts, *f.value)
		}
	}
	return texts
}

// Normalize returns e as it is hashed and stored: text in NFC with LF line
// ends, trimmed and free of secrets, and paths sorted. It fails with
// [ErrInvalid] if the result is not a valid entry.
func (e Entry) Normalize() (Entry, error) {
	for _, f := range e.fields() {
		text, err := NormalizeText(f.name, *f.value)
		if err != nil {
			return Entry{}, err
		}
		if text != "" && f.kinds != nil && !slices.Contains(f.kinds, e.Kind) {
			return Entry{}, Invalidf("a %s has no %s; that field belongs to: %s", e.Kind, f.name, joinKinds(f.kinds))
		}
		*f.value = text
	}
	if e.Text == "" {
		return Entry{}, Invalidf("the text is empty; say what the %s is", e.Kind)
	}
	e.On = slices.Clone(e.On)
	for i, path := range e.On {
		var err error
		if e.On[i], err = NormalizeText("path", path); err != nil {
			return Entry{}, err
		}
	}
	slices.Sort(e.On)
	e.On = slices.Compact(e.On)
	if n := len(e.Body()); n > MaxBody {
		return Entry{}, tooLarge("entry", n)
	}
	return e, nil
}

// NormalizeText returns the stored form of one text. name is for errors.
func NormalizeText(name, text string) (string, error) {
	switch {
	case len(text) > MaxBody:
		return "", tooLarge(name, len(text))
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", Invalidf("the %s is not UTF-8 text; convert it, or save it in a file and record the path", name)
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return secret.Redact(strings.TrimSpace(norm.NFC.String(text))), nil
}

func tooLarge(what string, n int) error {
	return Invalidf("the %s is %d bytes, over the limit of 64 KiB for an entry; save it in a file and record the path", what, n)
}

// Body returns the stored form of a normalized entry.
func (e Entry) Body() []byte { return canonical(e) }

// ID returns the id of a normalized entry: the hash of its body.
func (e Entry) ID() Hash { return Sum(e.Body()) }

// Add returns the event that adds a normalized entry, to the local log if
// private. The caller fills in who, when and where.
func (e Entry) Add(private bool) Event {
	return Event{Op: OpAdd, Entry: e.ID(), Kind: e.Kind, Scope: e.Scope, Private: private}
}

// DueBy reports whether e has a due date, in a form that baton can compare,
// that is not after now. Other due texts ("before the release") are only shown.
func (e Entry) DueBy(now time.Time) bool {
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02T15:04", time.RFC3339} {
		if due, err := time.ParseInLocation(layout, e.Due, now.Location()); err == nil {
			return !due.After(now)
		}
	}
	return false
}

// ParseEntry decodes a body. Fields of a newer format are ignored.
func ParseEntry(body []byte) (Entry, error) {
	var e Entry
	err := json.Unmarshal(body, &e)
	return e, err
}

// A Reason is the free text of an event. It names its entry so that no two
// entries share one, and redacting an entry can erase its reasons too.
type Reason struct {
	Entry Hash   `json:"entry"`
	Text  string `json:"reason"`
}

// Body returns the stored form of r.
func (r Reason) Body() []byte { return canonical(r) }
