package jsonl

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// DecodeStrict reads an object that a person or a model wrote into v. A field
// that v lacks is an error, since its content would be lost. Names may differ
// in case and in "-" for "_", and a list of one string needs no brackets.
func DecodeStrict(data []byte, v any) error {
	err := json.Unmarshal(data, v, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true),
		json.WithUnmarshalers(json.UnmarshalFromFunc(oneOrMany)))
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		return nil
	case jsontext.Value(data).Kind() == '[':
		return errors.New("it starts a JSON array; give one object a line, as `jq -c '.[]'` does")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errors.New("it gives a field twice")
	case !isSemantic || semantic.JSONPointer == "" || semantic.GoType == nil:
		return errors.New("it is not one whole JSON object in UTF-8")
	}
	var field string
	for token := range semantic.JSONPointer.Tokens() {
		if _, err := strconv.Atoi(token); err != nil || field == "" { // not a place in a list
			field = token
		}
	}
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("unknown field %q", field)
	}
	wanted := map[reflect.Kind]string{reflect.String: "text", reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Slice: "a list", reflect.Struct: "an object"}
	if semantic.GoType == reflect.TypeFor[[]string]() {
		wanted[reflect.Slice] = "a list of texts"
	}
	return fmt.Errorf("the field %q takes %s", field, wanted[semantic.GoType.Kind()])
}

func oneOrMany(dec *jsontext.Decoder, list *[]string) error {
	if dec.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	*list = make([]string, 1)
	return json.UnmarshalDecode(dec, &(*list)[0])
}
