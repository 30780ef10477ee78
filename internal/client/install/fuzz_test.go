package install

import (
	"reflect"
	"testing"
)

// A client's settings are the user's own file, which an edit must leave as sound as it found it.
func FuzzEditJSON(f *testing.F) {
	f.Add("{\r\n\t// mine\r\n\t\"hooks\": {\"Stop\": [1,],}, /* too */\r\n}")
	f.Add(`{"a":1}`)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseJSON(text, memo{})
		if err != nil || d.find("baton") != nil {
			return
		}
		before := d.get()
		d.put([]string{"baton"}, `{"command":"baton"}`)
		if d.get("baton", "command") != "baton" {
			t.Fatalf("the edit is not in %q", d.text)
		}
		if d.drop([]string{"baton"}); !reflect.DeepEqual(d.get(), before) {
			t.Errorf("taking it out again left %q", d.text)
		}
	})
}
