package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestWhichValuesAreKnown(t *testing.T) {
	key, uuid := alnum(32), hex(8)+"-"+hex(4)+"-"+hex(4)+"-"+hex(4)+"-"+hex(12)
	for _, c := range []struct{ variable, marked string }{
		{"DB_PASSWORD=hunter2", "try «hunter2», not hunter25 or ahunter2"},
		{"DB_PASSWORD=yellowbrickfox", "see «yellowbrickfox»"},
		{"PASSPHRASE=correct horse battery", "«correct horse battery» staple"},
		{"PASSWORD=пароль-да", "это «пароль-да»"},
		{"PASSWORD=$Harbor77x", "«$Harbor77x»"},
		{"API_KEY_TEST=" + key, "x«" + key + "»y"},
		{"STRIPE_KEY=" + key, "«" + key + "»"},
		{"API_KEYS=" + key + "," + hex(32), "«" + hex(32) + "»"},
		{"DATABASE_URL=postgres://app:Ot%40ter77@db/shop", "«Ot@ter77» for db/shop"},
		{"CONN=Server=db;Password=Harbor77x;", "«Harbor77x» at db"},
		{"PRIVATE_KEY=" + key + "\n" + hex(40), "12: «" + hex(40) + "»"},
		{"DB_PASSWORD=swordfish", "try «swordfish», not swordfishes"},
		{"DB_PASSWORD=correcthorsebattery", "«correcthorsebattery»"},
		{"DB_PASSWORD=correct-horse-staple", "«correct-horse-staple»"},
		{"DB_PASSWORD=84739201756", "«84739201756»"},
		{"DB_PASSWORD_REPLICA=sunshine", "«sunshine»"},
		{"DATABASE_URL=postgres://app:swordfish@db/shop", "«swordfish»"},
		{"DD_APP_KEY=" + hex(40), "«" + hex(40) + "»"},
		{"GH_PAT=" + hex(40), "«" + hex(40) + "»"},
		{"HEROKU_KEY=" + uuid, "«" + uuid + "»"},
		{"STRIPE_KEY_LIVE=qwhdkzPLMXbcnr4t", "«qwhdkzPLMXbcnr4t»"},
		{"MAPS_KEY=qwHdkzPLMXbcnrTt", "«qwHdkzPLMXbcnrTt»"},
		{"EDITOR_KEY=AB12-CD34-EF56", "«AB12-CD34-EF56»"},

		{"GIT_SHA=" + hex(40), hex(40)},
		{"BUILD_KEY=" + hex(40), hex(40)},
		{"CACHE_KEY=v2", "v2"},
		{"SORT_KEY=created_at", "created_at"},
		{"GROUP_KEY=customerAccountNumber", "customerAccountNumber"},
		{"STATE_KEY=orders-export-2024", "orders-export-2024"},
		{"DB_PASSWORD=changeme", "changeme"},
		{"DB_PASSWORD=example", "for example"},
		{"DB_PASSWORD=assistant", `{"role":"assistant"}`},
		{"DB_PASSWORD=12345678", "id 12345678"},
		{"DB_PASSWORD=postgres", "start postgres"},
		{"DB_PASSWORD=password", "the password field"},
		{"SECRET=development", "in development"},
		{"SECRET=authentication", "the authentication flow"},
		{"SECRET=secret_key", "rename secret_key"},
		{"PASSWORD=test", "run the test"},
		{"PASSWORD=123456", "id 123456"},
		{"TOKEN=${OTHER_TOKEN2}", "${OTHER_TOKEN2}"},
		{"USE_TOKEN=disabled2", "disabled2"},
		{"PRIVATE_KEY=/etc/keys/app2.pem", "/etc/keys/app2.pem"},
		{"PASSWORD_HASHER=argon2id", "use argon2id"},
		{"TOKEN_URL=https://example.com/oauth2", "https://example.com/oauth2"},
		{"NEXT_PUBLIC_API_KEY=" + key, key},
		{"CACHE_KEY=" + key, key},
		{"COMMIT=" + hex(40), hex(40)},
		{"DB_PASSWORD=shop2024", "cd /srv/shop2024"},
		{"DB_PASSWORD=orders_v2", "connect to orders_v2"},
	} {
		k := NewKnown([]string{c.variable, "DB_NAME=orders_v2"}, "/srv/shop2024")
		in, want := unmark(c.marked)
		if got := k.Mask(in); got != want {
			t.Errorf("with %q, Mask(%q) = %q, want %q", c.variable, in, got, want)
		}
	}
}

func TestKnownValuesAreMaskedInAnySpelling(t *testing.T) {
	inJSON := func(s string) string {
		data, _ := json.Marshal(s)
		return string(data[1 : len(data)-1])
	}
	spellings := []func(string) string{
		strings.Clone, inJSON, url.QueryEscape, url.PathEscape,
		func(s string) string { return inJSON(inJSON(s)) },
		func(s string) string { return strings.ReplaceAll(html.EscapeString(s), "&#34;", "&quot;") },
		func(s string) string { return strings.ReplaceAll(s, "'", `'\''`) },
		func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	}
	m := maker{rand.New(rand.NewPCG(3, 4))}
	odd := func() string { return m.pick("", "", "@", "&", "/", `"`, `\`, "'", "é", "+", "!", ">") }
	for range 500 {
		value := strings.Trim(odd(), "/") + "q" + odd() + m.make("alnum", 3+m.IntN(12)) + m.pick(" ", odd()) + "Z7w" + odd()
		k := NewKnown([]string{"PASSWORD=" + value})
		before := strings.Repeat(" ", m.IntN(5))
		for _, spell := range spellings {
			if got := k.Mask(before + spell(value) + " ."); got != before+Marker+" ." {
				t.Fatalf("%q, written %q, became %q", value, spell(value), got)
			}
		}
	}
}

func TestMaskedJSONKeepsItsShape(t *testing.T) {
	k := NewKnown([]string{`PASSWORD=Ha"rbor77x`, "PIN_PASSWORD=123456789012"})
	in := `{"a": "x Ha\"rbor77x", "b": "{\"c\":\"Ha\\\"rbor77x\"}", "n": 123456789012}`
	want := `{"a": "x [redacted]", "b": "{\"c\":\"[redacted]\"}", "n": 123456789012}`
	if got := k.MaskData(in); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
