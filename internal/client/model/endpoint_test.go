package model

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const testKey = "dummy-key"

func ask(t *testing.T, path, api string, handle http.HandlerFunc) (reply string, calls int32, err error) {
	t.Helper()
	var n atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.Add(1)
		handle(w, r)
	}))
	defer server.Close()
	m, err := Endpoint(server.URL+path, api, Choice{Name: "m"}, testKey)
	if err != nil {
		t.Fatal(err)
	}
	m.(*endpoint).backoff = time.Millisecond
	got, err := m.Ask(t.Context(), "rules", "question")
	return got.Text, n.Load(), err
}

func TestEachAPIGetsItsOwnRequest(t *testing.T) {
	const (
		toAnthropic = `dummy-key {"model":"m","max_tokens":8192,"system":"rules","messages":[{"role":"user","content":"question"}]}`
		toOpenAI    = `Bearer dummy-key {"model":"m","messages":[{"role":"system","content":"rules"},{"role":"user","content":"question"}]}`
	)
	for _, c := range []struct{ path, api, want string }{
		{"", "", "/v1/chat/completions " + toOpenAI},
		{"/api/v1/", "", "/api/v1/chat/completions " + toOpenAI},
		{"/v1", "anthropic", "/v1/messages " + toAnthropic},
		{"/v1/messages", "", "/v1/messages " + toAnthropic},
		{"/anthropic", "", "/anthropic/v1/messages " + toAnthropic},
	} {
		got, _, err := ask(t, c.path, c.api, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			echo := fmt.Sprintf("%s %s %s", r.URL.Path, r.Header.Get("X-Api-Key")+r.Header.Get("Authorization"), body)
			fmt.Fprintf(w, `{"content":[{"type":"thinking","text":"hm"},{"type":"text","text":%q}]}`, echo)
		})
		if err != nil || got != c.want {
			t.Errorf("%q %q sent %s (%v)", c.path, c.api, got, err)
		}
	}
}

func TestEachAPITakesALimitAndTellsOfACut(t *testing.T) {
	for _, c := range []struct{ api, member, answer string }{
		{"anthropic", "max_tokens", `{"content":[{"type":"text","text":"half"}],"stop_reason":"max_tokens"}`},
		{"anthropic", "max_tokens", `{"content":[{"type":"text","text":"half"}],"stop_reason":"model_context_window_exceeded"}`},
		{"openai", "max_tokens", `{"choices":[{"message":{"content":"half"},"finish_reason":"length"}]}`},
		{"openai", "max_completion_tokens", `{"choices":[{"message":{"content":"half"},"finish_reason":"length"}]}`},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if strings.Count(string(body), `"max_`) != 1 || !strings.Contains(string(body), `"`+c.member+`":20000`) {
				http.Error(w, `{"error":{"message":"Use '`+c.member+`' instead."}}`, http.StatusBadRequest)
				return
			}
			fmt.Fprint(w, c.answer)
		}))
		t.Cleanup(server.Close)
		m, err := Endpoint(server.URL, c.api, Choice{Name: "m", MaxTokens: 20000}, "")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := m.Ask(t.Context(), "rules", "question"); err != nil || got != (Reply{Text: "half", Cut: true}) {
			t.Errorf("%+v: got %+v (error: %v)", c, got, err)
		}
	}
}

func TestFailuresAreBoundedAndHideTheKey(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		calls      int32
		want       string
	}{
		{429, "0", attempts, "HTTP 429"},
		{429, "3600", 1, "a wait of 1h"},
		{429, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), 1, "a wait of"},
		{503, "", attempts, "HTTP 503"},
		{401, "", 1, "BATON_API_KEY"},
		{307, "", 1, "redirect"},
	} {
		_, calls, err := ask(t, "", "", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"error":{"message":"not with %s"}}`, testKey)
		})
		if said := fmt.Sprint(err); calls != c.calls || !strings.Contains(said, c.want) || strings.Contains(said, testKey) {
			t.Errorf("%+v: %d calls, %v", c, calls, err)
		}
	}
	_, _, err := ask(t, "", "", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"content":"%s"}`, strings.Repeat("x", maxAnswer))
	})
	if !errors.Is(err, ErrMalformed) {
		t.Errorf("a huge answer: %v", err)
	}
}

func TestAVendorsKeyGoesOnlyToThatVendor(t *testing.T) {
	env := map[string]string{"ANTHROPIC_API_KEY": "a", "OPENAI_API_KEY": "o"}
	for url, want := range map[string]string{
		"https://api.anthropic.com": "a", "https://api.openai.com/v1": "o", "http://api.openai.com/v1": "",
		"https://api.openai.com.example.com": "", "https://example.com/api.anthropic.com": "", "http://localhost:11434": "",
	} {
		if got := Key(url, func(name string) string { return env[name] }); got != want {
			t.Errorf("%s gets the key %q", url, got)
		}
	}
}
