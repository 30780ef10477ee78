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
	if _, after, found := strings.Cut(reply, "</think>"); found && !strings.HasPrefix(strings.TrimSpace(reply), "{") {
		reply = after
	} else if strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		return nil, false // it was cut short while thinking, and any JSON is a draft
	}
	if strings.Trim(strings.ReplaceAll(reply, "```json", ""), "` \r\n") == "[]" {
		return nil, true
	}
	reply = reply[:min(len(reply), maxReply)]
	if jsonl.TooDeep([]byte(reply)) { // each fault would have it read again
		return nil, false
	}
	listed, faults := false, 0
	open := false // a list has begun, and has not ended
	for faults < maxFaults {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			break
		}
		open = open || strings.HasSuffix(strings.TrimSpace(reply[:start]), "[")
		var object map[string]any
		dec := jsontext.NewDecoder(strings.NewReader(reply[start:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if json.UnmarshalDecode(dec, &object) != nil {
			reply, faults = reply[start+1:], faults+1
			continue
		}
		reply = reply[start+int(dec.InputOffset()):]
		open = open && !strings.HasPrefix(strings.TrimLeft(reply, ", \t\r\n"), "]")
		list, isList := object["entries"].([]any)
		if listed = listed || isList; object["kind"] != nil {
			list = append(list, object)
		}
		for _, v := range list {
			items = append(items, itemOf(v))
		}
	}
	return items[:min(len(items), maxItems)], (listed || len(items) > 0 && faults == 0) && !open && len(items) <= maxItems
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
		ID: get("id"), Kind: strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(get("kind"))), Step: step,
		Text: get("text"), Why: get("why"), Observed: get("observed"), Quote: get("quote"), Replaces: get("replaces"),
	}
}
