package erasure

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// MaskJSON is [Set.Mask] for the strings of a JSON value, other than the names of members.
// It returns data itself if none holds a marked text, or if data is not JSON.
func (s *Set) MaskJSON(data []byte) []byte {
	if s == nil {
		return data
	}
	in := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowInvalidUTF8(true))
	var out bytes.Buffer
	masked := jsontext.NewEncoder(&out, jsontext.AllowInvalidUTF8(true))
	changed := false
	for out.Len() == 0 || in.StackDepth() > 0 {
		token, err := in.ReadToken()
		if err != nil {
			return data
		}
		within, read := in.StackIndex(in.StackDepth())
		isName := within == '{' && read%2 == 1
		if token.Kind() == '"' && !isName && s.Holds(token.String()) {
			token, changed = jsontext.String(s.Mask(token.String())), true
		}
		if err := masked.WriteToken(token); err != nil {
			return data
		}
	}
	if !changed {
		return data
	}
	return bytes.TrimSpace(out.Bytes())
}
