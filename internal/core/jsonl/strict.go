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
		json.WithUnmarshalers(json.JoinUnmarshalers(itemCounter(data), json.UnmarshalFromFunc(oneOrMany))))
	if err != nil {
		return explain(err, data)
	}
	return nil
}

// explain turns an error from decoding data into one for whoever wrote that.
func explain(err error, data []byte) error {
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	switch {
	case jsontext.Value(data).Kind() == '[':
		return errors.New("it starts a JSON array; give one object a line, as `jq -c '.[]'` does")
	case errors.Is(err, ErrTooMany):
		return fmt.Errorf("it is %w", ErrTooMany)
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
	return fmt.Errorf("the field %q takes %s", field, describe(semantic.GoType))
}

// describe says in words what JSON fills a t.
func describe(t reflect.Type) string {
	if t == reflect.TypeFor[[]string]() {
		return "a list of texts"
	}
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	case reflect.Struct:
		return "an object"
	}
	return ""
}

// oneOrMany reads a lone string as a list of one, and leaves all else to the usual decoding.
func oneOrMany(dec *jsontext.Decoder, list *[]string) error {
	if dec.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	*list = make([]string, 1)
	return json.UnmarshalDecode(dec, &(*list)[0])
}
