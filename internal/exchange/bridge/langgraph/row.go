package langgraph

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// maxRow is the limit for one checkpoint or write. Queries fetch one byte more.
const maxRow = 64 << 20

// opaque is the error for a row that is not damaged, but is not plain data. It says what the row is.
type opaque string

func (o opaque) Error() string { return string(o) }

// decode returns a row's value as plain data, in which an object of a class is its fields.
func decode(kind string, data []byte) (v any, err error) {
	switch {
	case kind == "pickle":
		return nil, opaque("pickled")
	case strings.Contains(kind, "+"):
		return nil, opaque("encrypted")
	case len(data) > maxRow:
		return nil, opaque("over 64 MiB")
	case kind == "msgpack":
		return unpack(data)
	case kind == "null", kind == "bytes", kind == "bytearray":
		return nil, nil
	case kind != "json" && kind != "":
		return nil, opaque(chat.Named("of the unknown type", kind))
	case jsonl.TooDeep(data):
		return nil, fmt.Errorf("it is %w", jsonl.ErrTooDeep)
	case jsonl.CheckItems(data, maxValues) != nil:
		return nil, errTooMany
	case json.Unmarshal(data, &v, jsontext.AllowInvalidUTF8(true)) != nil:
		return nil, errors.New("it is not valid JSON")
	}
	return unwrap(v), nil
}

// unwrap takes values out of the records in which LangChain's JSON names their classes.
func unwrap(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = unwrap(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = unwrap(v[name])
		}
		if v["lc"] != nil {
			return unwrapRecord(v)
		}
	}
	return v
}

func unwrapRecord(record map[string]any) any {
	switch record["type"] {
	case "undefined":
		return nil
	case "delta_snapshot":
		return record["value"]
	}
	fields, isObject := record["kwargs"].(map[string]any)
	class, _ := record["id"].([]any)
	if !isObject || len(class) == 0 {
		return record
	}
	if name, _ := class[len(class)-1].(string); strings.Contains(name, "Message") {
		fields["type"] = name
	}
	return fields
}
