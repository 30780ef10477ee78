package ledger

import (
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/core/secret"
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
	// Quote is the words of the trail that a model distilled the entry from.
	Quote string `json:"quote,omitempty"`

	Nonce string `json:"nonce,omitempty"`
	// Session and Through say what a handoff carried: that many of the first
	// steps of that session's trail.
	Session string `json:"session,omitempty"`
	Through int    `json:"through,omitzero"`
	// For is, in a delegated task, the todo that it was delegated for.
	For Hash `json:"for,omitempty"`
	// Key and Target name an effect's business action, and what that acts on.
	Key    string `json:"key,omitempty"`
	Target string `json:"target,omitempty"`
	Run    *Run   `json:"run,omitempty"` // a receipt's
	// Value and Deleted are those of a version of the key in Text; see [NewVersion].
	Value   string `json:"value,omitempty"`
	Deleted bool   `json:"deleted,omitzero"`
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
		{"command", &e.Command, []Kind{Next, Check, Effect}},
		{"pass_means", &e.PassMeans, []Kind{Next}},
		{"fail_means", &e.FailMeans, []Kind{Next}},
		{"observed", &e.Observed, []Kind{DeadEnd}},
		{"how", &e.How, []Kind{Finding}},
		{"quote", &e.Quote, []Kind{Constraint, Decision, DeadEnd, Finding}},
		{"key", &e.Key, []Kind{Effect}},
		{"target", &e.Target, []Kind{Effect}},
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

// DistinctTexts returns those of [Entry.Texts] that are too long to occur
// elsewhere by chance.
func (e Entry) DistinctTexts() []string {
	texts := e.Texts()
	if e.Kind == Value {
		texts = []string{e.Value}
	}
	return slices.DeleteFunc(texts, func(t string) bool { return len(t) < 8 })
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
		if !IsPath(e.On[i]) {
			return Entry{}, Invalidf("the path %q is not in the project; give one that is", path)
		}
	}
	slices.Sort(e.On)
	e.On = slices.Compact(e.On)
	if err := e.checkShape(); err != nil {
		return Entry{}, err
	}
	if e.Run != nil {
		e.Run = new(e.Run.normalize())
	}
	if n := len(e.Body()); n > MaxBody {
		return Entry{}, tooLarge("entry", n)
	}
	return e, nil
}

// checkShape checks the members that only baton writes, which matters for an
// entry that comes from a file.
func (e Entry) checkShape() error {
	switch {
	case !e.Kind.IsAuthored() && !e.Kind.IsMade():
		return Invalidf("unknown kind %q; upgrade baton", e.Kind)
	case e.Kind == Value, e.Value != "", e.Deleted:
		return Invalidf("a value is only ever written under its key; use baton values")
	case !e.Scope.valid(),
		e.Kind.IsMade() != (len(e.Nonce) == 32 && IsHex(e.Nonce)), e.Kind.IsAuthored() && e.Nonce != "",
		e.Kind != Handoff && (e.Session != "" || e.Through != 0),
		e.For != "" && (e.Kind != Task || !e.For.Valid()),
		(e.Kind == Effect) != (e.Key != ""),
		(e.Kind == Receipt) != (e.Run != nil), e.Run != nil && !e.Run.valid():
		return Invalidf("it is not a well-formed %s", e.Kind)
	}
	return nil
}

// IsPath reports whether p is a path as the ledger names it: clean, with
// forward slashes, and not above the top of the worktree, which is ".".
func IsPath(p string) bool {
	return p == path.Clean(p) && !path.IsAbs(p) && p != ".." && !strings.HasPrefix(p, "../")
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
	add := Event{Op: OpAdd, Entry: e.ID(), Kind: e.Kind, Scope: e.Scope, Private: private, Distilled: e.Quote != ""}
	switch e.Kind {
	case Effect:
		add.Key = KeyHash(e.Key)
	case Value:
		add.Key = KeyHash(e.Text)
	}
	return add
}

// DueAt returns e's due date, if it has one that can mean only one day. Other due
// texts ("before the release", "01/02/2027") are only shown.
func (e Entry) DueAt(zone *time.Location) (due time.Time, ok bool) {
	if e.Due == "" {
		return due, false
	}
	for _, layout := range []string{
		"2006-1-2", "2006-01-02 15:04", "2006-01-02T15:04", time.DateTime, time.RFC3339, "2006/1/2", "2.1.2006",
		"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
	} {
		if due, err := time.ParseInLocation(layout, e.Due, zone); err == nil {
			return due, true
		}
	}
	return due, false
}

// DueBy reports whether [Entry.DueAt] is not after now.
func (e Entry) DueBy(now time.Time) bool {
	due, ok := e.DueAt(now.Location())
	return ok && !due.After(now)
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
	Result
}

// A Result is what the function of an effect returned, to be returned again.
type Result struct {
	Value string `json:"result,omitempty"`
	Whole bool   `json:"result_whole,omitzero"` // nothing was cut, removed or redacted
}

// Body returns the stored form of r.
func (r Reason) Body() []byte { return canonical(r) }
