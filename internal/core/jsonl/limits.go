package jsonl

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A few bytes of input can stand for an item that takes hundreds in memory, so a limit on size is not enough.
const (
	MaxDepth = 200
	// MaxItems is how many items the lists of one input may have together.
	MaxItems = 100_000
	// An object with more fields than freeFields is a list in all but name.
	freeFields = 100
)

// The reasons for which JSON is not parsed.
var (
	ErrTooDeep = errors.New("nested more than 200 levels deep")
	ErrTooMany = errors.New("made of more than 100,000 items")
)

// Check returns [ErrTooDeep] or [ErrTooMany] for JSON that is past a limit. It need not be valid.
// It may have more than [MaxItems] if they average 64 bytes, as those of a large envelope do.
func Check(data []byte) error { return CheckItems(data, max(MaxItems, len(data)/64)) }

// TooDeep reports whether JSON is nested beyond [MaxDepth].
func TooDeep(data []byte) bool { return CheckItems(data, len(data)) != nil }

// CheckItems is [Check] with another limit on items.
func CheckItems(data []byte, items int) error {
	opened := bytes.Count(data, []byte("{")) + bytes.Count(data, []byte("["))
	if opened <= MaxDepth && (len(data) <= items || opened+bytes.Count(data, []byte(",")) <= items) {
		return nil
	}
	var free []int // for each open value, how many more of its commas are not counted
	for i := 0; i < len(data); i++ {
		switch last := len(free) - 1; data[i] {
		case '"':
			i = closingQuote(data, i)
		case '{':
			free = append(free, freeFields)
		case '[':
			free = append(free, 0)
			items--
		case '}', ']':
			free = free[:max(0, last)]
		case ',':
			if last >= 0 && free[last] > 0 {
				free[last]--
			} else {
				items--
			}
		}
		if len(free) > MaxDepth {
			return ErrTooDeep
		}
		if items < 0 {
			return ErrTooMany
		}
	}
	return nil
}

// Bounded returns an option that makes one decoding of data fail with [ErrTooMany] past [MaxItems].
// Unlike [Check], it does not count within a value that is skipped or stays raw, which costs nothing.
func Bounded(data []byte) json.Options {
	counter := itemCounter(data)
	if counter == nil {
		return nil
	}
	return json.WithUnmarshalers(counter)
}

// itemCounter returns nil if data cannot reach the limit, since counting makes decoding slower.
func itemCounter(data []byte) *json.Unmarshalers {
	if len(data) <= MaxItems || CheckItems(data, MaxItems) == nil {
		return nil
	}
	items := MaxItems
	return json.UnmarshalFromFunc(func(dec *jsontext.Decoder, _ any) error {
		kind, tokens := dec.StackIndex(dec.StackDepth())
		if kind == '[' || tokens > 2*freeFields {
			items--
		}
		if items < 0 {
			return &jsontext.SyntacticError{Err: ErrTooMany} // which ends even a decoding that forgives
		}
		return errors.ErrUnsupported // so that it is decoded as usual
	})
}
