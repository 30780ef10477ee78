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

// sealed is the error for a row that is sound, but not plain data. It says what it is.
type sealed string

func (s sealed) Error() string { return string(s) }

// decode returns a row's value as plain data, in which an object of a class is its fields.
func decode(kind string, data []byte) (v any, err error) {
	switch {
	case kind == "pickle":
		return nil, sealed("pickled")
	case strings.Contains(kind, "+"):
		return nil, sealed("encrypted")
	case len(data) > maxRow:
		return nil, sealed("over 64 MiB")
	case kind == "msgpack":
		return unpack(data)
	case kind == "null", kind == "bytes", kind == "bytearray":
		return nil, nil
	case kind != "json" && kind != "":
		return nil, sealed(chat.Named("of the unknown type", kind))
	case jsonl.TooDeep(data):
		return nil, fmt.Errorf("it is %w", jsonl.ErrTooDeep)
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
		fields, isObject := v["kwargs"].(map[string]any)
		switch class, _ := v["id"].([]any); {
		case v["lc"] == nil:
		case v["type"] == "undefined":
			return nil
		case v["type"] == "delta_snapshot":
			return v["value"]
		case isObject && len(class) > 0:
			name, _ := class[len(class)-1].(string)
			if strings.Contains(name, "Message") {
				fields["type"] = name
			}
			return fields
		}
	}
	return v
}
