package ledger

import (
	"path"
	"slices"
	"strings"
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
	// Hold asks, in a constraint, that edits of On be refused; see [Record.Holds].
	Hold bool `json:"hold,omitzero"`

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
	// Branch, By and Tip are those of a handoff that is shared; see [Entry.IsShare].
	Branch string `json:"branch,omitempty"`
	By     string `json:"by,omitempty"`  // the person's name
	Tip    string `json:"tip,omitempty"` // the branch's commit, if no default branch had that
	// For is, in a delegated task, the todo that it was delegated for.
	For Hash `json:"for,omitempty"`
	// Key and Target name an effect's business action, and what that acts on.
	Key    string `json:"key,omitempty"`
	Target string `json:"target,omitempty"`
	Run    *Run   `json:"run,omitempty"` // what a receipt records
	// Value and Deleted are those of a version of the key in Text; see [NewVersion].
	Value   string `json:"value,omitempty"`
	Deleted bool   `json:"deleted,omitzero"`
}

// A field is a text field of an entry. The table [kinds] says which kinds may have it.
type field struct {
	name  string
	value *string
}

// fields returns the text fields of e, its main text first.
func (e *Entry) fields() []field {
	return []field{
		{"text", &e.Text},
		{"why", &e.Why},
		{"done_when", &e.DoneWhen},
		{"reply_to", &e.ReplyTo},
		{"waiting_on", &e.WaitingOn},
		{"due", &e.Due},
		{"every", &e.Every},
		{"command", &e.Command},
		{"pass_means", &e.PassMeans},
		{"fail_means", &e.FailMeans},
		{"observed", &e.Observed},
		{"how", &e.How},
		{"quote", &e.Quote},
		{"key", &e.Key},
		{"target", &e.Target},
		{"branch", &e.Branch},
		{"by", &e.By},
	}
}

// IsShare reports whether e is a handoff to whoever has its branch. Its Why is then the task's state.
func (e Entry) IsShare() bool { return e.Kind == Handoff && e.Branch != "" }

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
// elsewhere by chance. A shared state has none of its own: it only quotes.
func (e Entry) DistinctTexts() []string {
	if e.IsShare() {
		return nil
	}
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
		if text != "" && !e.Kind.hasField(f.name) {
			owners := kindsWhere(func(k Kind) bool { return k.hasField(f.name) })
			return Entry{}, Invalidf("a %s has no %s; that field belongs to: %s", e.Kind, f.name, joinKinds(owners))
		}
		*f.value = text
	}
	if e.Text == "" {
		return Entry{}, Invalidf("the text is empty; say what the %s is", e.Kind)
	}
	paths, err := normalizePaths(e.On)
	if err != nil {
		return Entry{}, err
	}
	e.On = paths
	if err := e.checkHold(); err != nil {
		return Entry{}, err
	}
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

// normalizePaths returns the stored form of a list of paths: sorted, and without repeats.
func normalizePaths(given []string) ([]string, error) {
	paths := slices.Clone(given)
	for i, p := range given {
		normal, err := NormalizeText("path", p)
		if err != nil {
			return nil, err
		}
		if !IsPath(normal) {
			return nil, Invalidf("the path %q is not in the project; give one that is", p)
		}
		paths[i] = normal
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// checkShape checks the members that only baton writes, which matters for an
// entry that comes from a file.
func (e Entry) checkShape() error {
	switch {
	case !e.Kind.IsAuthored() && !e.Kind.IsMade():
		return Invalidf("unknown kind %q; upgrade baton", e.Kind)
	case e.Kind == Value, e.Value != "", e.Deleted:
		return Invalidf("a value is only ever written under its key; use baton values")
	case !e.wellFormed():
		return Invalidf("it is not a well-formed %s", e.Kind)
	}
	return nil
}

// wellFormed reports whether e has the members that its kind needs, and none of another kind's.
func (e Entry) wellFormed() bool {
	switch {
	case !e.Scope.valid():
		return false
	case e.Kind.IsMade() && (len(e.Nonce) != nonceLen || !IsHex(e.Nonce)):
		return false
	case e.Kind.IsAuthored() && e.Nonce != "":
		return false
	case e.Kind != Handoff && (e.Session != "" || e.Through != 0 || e.Tip != ""):
		return false
	case e.For != "" && (e.Kind != Task || !e.For.Valid()):
		return false
	case (e.Kind == Effect) != (e.Key != ""):
		return false
	case e.Kind == Receipt:
		return e.Run != nil && e.Run.valid()
	}
	return e.Run == nil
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
	return Invalidf("the %s is %d bytes, over the limit of 64 KiB for an entry; "+
		"save it in a file and record the path", what, n)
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
