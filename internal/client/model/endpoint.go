package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	neturl "net/url"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
)

const (
	attempts    = 4
	longestWait = time.Minute // a server that asks for a longer wait is out of quota, so baton gives up
)

type endpoint struct {
	url      *neturl.URL
	api, key string
	model    Choice
	backoff  time.Duration // before the second attempt; it doubles
}

// Endpoint returns the model behind an HTTP API. url is the API's base, or the
// whole address of its messages or chat completions. api is "anthropic",
// "openai", or "" to tell from the URL. key may be empty.
//
// A rate limit, a server's fault or a broken connection is tried again, three
// times at most. No redirect is followed, since it could take the key elsewhere.
func Endpoint(url, api string, model Choice, key string) (Model, error) {
	u, err := neturl.Parse(url)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("the endpoint is not an HTTP address; give one like http://localhost:11434/v1")
	case u.User != nil:
		return nil, errors.New("the endpoint's address holds a login; take it out, and give the key in the environment")
	case strings.TrimSpace(model.Name) == "":
		return nil, errors.New("an endpoint needs the name of a model; give it with --model")
	case api != "" && api != anthropic && api != openAI:
		return nil, fmt.Errorf("unknown API %q; use anthropic or openai", api)
	}
	api = cmp.Or(api, apiOf(u))
	u.Path = pathOf(api, u.Path)
	u.RawPath = ""
	return &endpoint{url: u, api: api, model: model, key: strings.TrimSpace(key), backoff: time.Second}, nil
}

// Key returns the key for an endpoint, given a way to read the environment:
// BATON_API_KEY, or else the vendor's own if url is that vendor's.
func Key(url string, getenv func(string) string) string {
	if key := getenv("BATON_API_KEY"); key != "" {
		return key
	}
	u, err := neturl.Parse(url)
	if err != nil || u.Scheme != "https" {
		return ""
	}
	switch {
	case strings.EqualFold(u.Host, "api.anthropic.com"):
		return getenv("ANTHROPIC_API_KEY")
	case strings.EqualFold(u.Host, "api.openai.com"):
		return getenv("OPENAI_API_KEY")
	}
	return ""
}

func (e *endpoint) Name() string { return e.model.Name + " at " + e.url.Scheme + "://" + e.url.Host }

func (e *endpoint) TakesLimit() bool { return true }

// A transientError is a failure after which another attempt may succeed.
type transientError struct {
	error
	retryAfter string // the response's Retry-After header
}

func (e *endpoint) Ask(ctx context.Context, system, prompt string) (Reply, error) {
	reply, err := e.ask(ctx, system, prompt, false)
	if err != nil && e.api == openAI && e.model.MaxTokens > 0 && strings.Contains(err.Error(), completionLimit) {
		return e.ask(ctx, system, prompt, true)
	}
	return reply, err
}

// ask makes one request, and tries it again after a transient error.
func (e *endpoint) ask(ctx context.Context, system, prompt string, renamed bool) (Reply, error) {
	body, err := encodeRequest(e.api, e.model, system, prompt, renamed)
	if err != nil {
		return Reply{}, err
	}
	for attempt := 1; ; attempt++ {
		reply, err := e.try(ctx, body)
		if err == nil {
			return reply, nil
		}
		transient, ok := errors.AsType[transientError](err)
		if !ok {
			return Reply{}, fmt.Errorf("%s: %w", e.Name(), err)
		}
		wait := waitFor(transient.retryAfter, e.backoff<<(attempt-1))
		switch {
		case attempt == attempts:
			return Reply{}, fmt.Errorf("%s, after %d attempts: %w", e.Name(), attempts, err)
		case wait > longestWait:
			return Reply{}, fmt.Errorf("%s asks for a wait of %v: %w", e.Name(), wait.Round(time.Second), err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, fmt.Errorf("%s: %w; waiting to try again: %w", e.Name(), err, ctx.Err())
		}
	}
}

// waitFor returns the wait that a Retry-After header asks for, as seconds or as a date.
func waitFor(retryAfter string, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if at, err := http.ParseTime(retryAfter); err == nil {
		return time.Until(at)
	}
	return otherwise
}

// try makes one attempt.
func (e *endpoint) try(ctx context.Context, body []byte) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	resp, answer, err := e.post(ctx, body)
	if err != nil {
		if ctx.Err() != nil {
			return Reply{}, fmt.Errorf("no answer came: %w", ctx.Err())
		}
		if wrapped, ok := errors.AsType[*neturl.Error](err); ok {
			err = wrapped.Err // without the address, which may have a key in its query
		}
		return Reply{}, transientError{error: errors.New(e.safe(err.Error()))}
	}
	if resp.StatusCode/100 != 2 {
		return Reply{}, e.statusError(resp, answer)
	}
	if len(answer) > maxAnswer {
		return Reply{}, fmt.Errorf("%w: it is over %d MiB", ErrMalformed, maxAnswer>>20)
	}
	reply, ok := decodeReply(answer)
	if !ok {
		return Reply{}, fmt.Errorf("%w as one of the %s API: %s", ErrMalformed, e.api, e.safe(errorMessage(answer)))
	}
	return reply, nil
}

// statusError explains a response whose status is not one of success.
func (e *endpoint) statusError(resp *http.Response, answer []byte) error {
	status := resp.StatusCode
	if status/100 == 3 {
		return fmt.Errorf("HTTP %d, a redirect, which is not followed; give the endpoint's final address", status)
	}
	err := fmt.Errorf("HTTP %d: %s", status, cmp.Or(e.safe(errorMessage(answer)), http.StatusText(status)))
	switch {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w; put its key in BATON_API_KEY", err)
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= 500:
		return transientError{error: err, retryAfter: resp.Header.Get("Retry-After")}
	}
	return err
}

// post returns a response and its body, of which it reads a byte more than is allowed.
func (e *endpoint) post(ctx context.Context, body []byte) (*http.Response, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	setHeaders(req.Header, e.api, e.key)
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	return resp, answer, err
}

// safe redacts and shortens a server's words for an error. Some servers repeat the key that they refuse.
func (e *endpoint) safe(s string) string {
	if e.key != "" {
		s = strings.ReplaceAll(s, e.key, "[redacted]")
	}
	return text.Head(secret.Redact(text.Line(text.Head(s, 4000))), 300)
}
