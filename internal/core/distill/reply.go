package distill

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
)

// An Item is an entry as a model returned it, unchecked.
type Item struct {
	ID, Kind, Text, Why, Observed, Quote, Replaces string
	Step                                           int
}

// The limits on the work that one reply can cause.
const (
	maxReply  = 256 << 10
	maxFaults = 500
	maxItems  = 200
)

// Parse finds the items in a reply, among any prose, fences and thinking. If the
// reply is not whole, as when it was cut short, it returns the items that are.
func Parse(reply string) (items []Item, whole bool) {
	reply, ok := afterThinking(reply)
	if !ok {
		return nil, false
	}
	if strings.Trim(strings.ReplaceAll(reply, "```json", ""), "` \r\n") == "[]" {
		return nil, true
	}
	reply = reply[:min(len(reply), maxReply)]
	if jsonl.TooDeep([]byte(reply)) { // it would be read again from each of its braces
		return nil, false
	}

	var (
		hasEntries bool // an object with a list called "entries" was read whole
		inList     bool // a list of objects has begun, and has not ended
		faults     int  // braces that start no valid object
	)
	for faults < maxFaults {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			break
		}
		if strings.HasSuffix(strings.TrimSpace(reply[:start]), "[") {
			inList = true
		}
		object, rest, err := cutObject(reply[start:])
		if err != nil {
			reply = reply[start+1:]
			faults++
			continue
		}
		reply = rest
		if strings.HasPrefix(strings.TrimLeft(reply, ", \t\r\n"), "]") {
			inList = false
		}
		if entries, ok := object["entries"].([]any); ok {
			hasEntries = true
			for _, entry := range entries {
				items = append(items, itemOf(entry))
			}
		}
		if object["kind"] != nil {
			items = append(items, itemOf(object))
		}
	}
	if len(items) > maxItems {
		return items[:maxItems], false
	}
	return items, !inList && (hasEntries || len(items) > 0 && faults == 0)
}

// IsSeamless reports whether a reply is one JSON value, with at most a fence around it. Only then
// is nothing missing from a reply that was cut off and continued.
func IsSeamless(reply string) bool {
	value := strings.TrimPrefix(strings.Trim(reply, "` \r\n"), "json")
	return jsontext.Value(value).IsValid()
}

// afterThinking returns reply without the model's thinking. It reports false if the
// reply was cut short while thinking, since any JSON in it is then only a draft.
func afterThinking(reply string) (answer string, ok bool) {
	trimmed := strings.TrimSpace(reply)
	if _, after, found := strings.Cut(reply, "</think>"); found && !strings.HasPrefix(trimmed, "{") {
		return after, true
	}
	return reply, !strings.HasPrefix(trimmed, "<think>")
}

// cutObject decodes the JSON object that starts s, and returns what follows it.
func cutObject(s string) (object map[string]any, rest string, err error) {
	dec := jsontext.NewDecoder(strings.NewReader(s),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := json.UnmarshalDecode(dec, &object); err != nil {
		return nil, "", err
	}
	return object, s[dec.InputOffset():], nil
}

func itemOf(v any) Item {
	object, _ := v.(map[string]any)
	get := func(name string) string {
		if n, ok := object[name].(float64); ok {
			return strconv.FormatFloat(n, 'f', -1, 64)
		}
		s, _ := object[name].(string)
		return strings.TrimSpace(s)
	}
	step, _ := strconv.Atoi(get("step")) // without one, the quote is looked for
	return Item{
		ID:       get("id"),
		Kind:     strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(get("kind"))),
		Text:     get("text"),
		Why:      get("why"),
		Observed: get("observed"),
		Quote:    get("quote"),
		Replaces: get("replaces"),
		Step:     step,
	}
}
