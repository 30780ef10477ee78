package secret_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/secret"
)

var accessToken = "ghp_" + strings.Repeat("aB3x", 9)

func TestDataLosesOnlyItsSecrets(t *testing.T) {
	for given, want := range map[string]string{
		" \r\ne\u0301 TOKEN ": " \r\ne\u0301 [redacted] ",
		`{"cut": "TOKEN`:      `{"cut": "[redacted]`,
		`{ "a" : [1.50, "\u00e9\ud83d", "use TOKEN\n"] }`:           `{ "a" : [1.50, "\u00e9\ud83d", "use [redacted]\n"] }`,
		`["\u0067` + accessToken[1:] + `"]`:                         `["[redacted]"]`,
		`{"TOKEN":1}`:                                               `{"[redacted]":1}`,
		`{"api_key":"k7Hq2mZp9xW4","next":"k7Hq2mZp9xW4"}`:          `{"api_key":"[redacted]","next":"k7Hq2mZp9xW4"}`,
		`["api_key","k7Hq2mZp9xW4"]`:                                `["api_key","k7Hq2mZp9xW4"]`,
		`{"reset_password:step2":"a","db:password":"k7Hq2mZp9xW4"}`: `{"reset_password:step2":"a","db:password":"[redacted]"}`,
		`{"postgres://app:k7Hq2mZp9xW4@db":"a","a:TOKEN":"b"}`:      `{"postgres://app:[redacted]@db":"a","a:[redacted]":"b"}`,
		`[{"name":"DB_PASSWORD","value":"k7Hq2mZp9xW4"}]`:           `[{"name":"DB_PASSWORD","value":"[redacted]"}]`,
		`[{"name":"password"},{"value":"k7Hq2mZp9xW4"}]`:            `[{"name":"password"},{"value":"k7Hq2mZp9xW4"}]`,
		`["--password","k7Hq2mZp9xW4","--token","--all"]`:           `["--password","[redacted]","--token","--all"]`,
		`{"password":12345678.5}`:                                   `{"password":12345678.5}`,
		`{"Authorization":"Bearer k7Hq2mZp9xW4k7Hq"}`:               `{"Authorization":"Bearer [redacted]"}`,
		`{"arguments":"{\"password\":\"k7Hq\\\"2mZp\",\"n\":1}"}`:   `{"arguments":"{\"password\":\"[redacted]\",\"n\":1}"}`,
	} {
		if got := secret.RedactData(strings.ReplaceAll(given, "TOKEN", accessToken)); got != want {
			t.Errorf("%s\ngave %s\nwant %s", given, got, want)
		}
	}
}

func TestRedactedJSONStaysValidAndSettles(t *testing.T) {
	part := rapid.SampledFrom([]string{accessToken, "password", "=", ": ", `"`, `\`, "\n", " ", "k7Hq2mZp9xW4", "postgres://app:", "@db", "{", "}", "-----BEGIN PRIVATE KEY-----"})
	text := rapid.Map(rapid.SliceOfN(part, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		data, err := json.Marshal(rapid.MapOf(text, text).Draw(t, "object"), json.Deterministic(true))
		got := secret.RedactData(string(data))
		if err != nil || !jsontext.Value(got).IsValid(jsontext.AllowDuplicateNames(true)) || secret.RedactData(got) != got {
			t.Fatalf("%s\ngave %s\nthen %s, error %v", data, got, secret.RedactData(got), err)
		}
	})
}

func TestEncodedBytesAreKeptWhateverTheySpell(t *testing.T) {
	run := strings.Repeat("k7Hq2mZp9xW4", 30)
	for _, text := range []string{run + "-sk-" + run, run + "/ABSK" + run + "==", "data:image/png;base64," + run + "+ABSK" + run} {
		if given := `{"data":"` + text + `"}`; secret.RedactData(given) != given {
			t.Errorf("%s\ngave %s", given, secret.RedactData(given))
		}
	}
	for _, given := range []string{"ABSK" + run, "API_KEY=" + run, run + " " + accessToken, `{"api_key":"` + run + `"}`} {
		if got := secret.RedactData(given); !strings.Contains(got, secret.Marker) {
			t.Errorf("%s was kept", got)
		}
	}
}
