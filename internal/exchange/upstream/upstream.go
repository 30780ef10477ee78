// Package upstream is a clone's client of a baton server.
package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/core/text"
)

const (
	requestTimeout = 30 * time.Second
	maxReply       = 64 << 20
	attempts       = 4
)

var (
	// ErrDiverged says that the server no longer has the events up to a cursor.
	ErrDiverged = errors.New("the server has lost events")
	// ErrStale says that a [snapshot.Claim] was made without all that the server knows.
	ErrStale = errors.New("the server knows more of that effect")
)

// A Server is one project on a server.
type Server struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// IsURL reports whether a remote's name is meant as a server's address.
func IsURL(name string) bool { return strings.Contains(name, "://") }

// IsLoopback reports whether a host's name or address is this machine's own.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

var projectPath = pattern.Lazy(`/v1/projects/[^/]+$`)

// Address checks a project's address, and returns it in its canonical spelling.
func Address(given string) (string, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(given), "/"), "/mcp"))
	if err != nil || !isProject(u) {
		return "", ledger.Invalidf("a server's address is like https://HOST/v1/projects/NAME, " +
			"with the token in BATON_TOKEN; for git, give a remote's name")
	}
	secure := u.Scheme == "https" || u.Scheme == "http" && IsLoopback(u.Hostname())
	if !secure {
		return "", ledger.Invalidf("a token goes only to an https:// address, or to http:// on this machine")
	}
	u.Host = strings.ToLower(u.Host)
	return u.String(), nil
}

// isProject reports whether a URL names a project on a host, and holds nothing else.
func isProject(u *url.URL) bool {
	return u.Host != "" && u.User == nil && u.RawQuery == "" && u.Fragment == "" && projectPath().MatchString(u.Path)
}

// Pull returns the page after a cursor, whose zero value is the start.
func (s Server) Pull(ctx context.Context, cursor string) (p snapshot.Pull, err error) {
	address := s.URL + "/events"
	if cursor != "" {
		address += "?after=" + url.QueryEscape(cursor)
	}
	err = s.call(ctx, http.MethodGet, address, nil, &p)
	return p, err
}

// Push sends a batch. After an error other than [ErrStale], it may have been taken.
func (s Server) Push(ctx context.Context, p snapshot.Push) (r snapshot.Pushed, err error) {
	body, err := json.Marshal(p)
	if err != nil {
		return r, err
	}
	err = s.call(ctx, http.MethodPost, s.URL+"/events", body, &r)
	return r, err
}

// call tries again after a transient fault, which is safe because events are known by hash.
func (s Server) call(ctx context.Context, method, address string, body []byte, reply any) error {
	for n := 1; ; n++ {
		transient, err := s.try(ctx, method, address, body, reply)
		if !transient || n == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Duration(n*n) * 100 * time.Millisecond):
		}
	}
}

// try makes one request. transient reports whether its error may be gone at the next.
func (s Server) try(ctx context.Context, method, address string, body []byte, reply any) (transient bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	req.Header.Set("Authorization", "Bearer "+s.Token)
	req.Header.Set("Content-Type", "application/json")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return ctx.Err() == nil, fmt.Errorf("the server does not answer: %w", errors.Unwrap(err))
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return ctx.Err() == nil, fmt.Errorf("the server's answer broke off: %w", err)
	}
	if resp.StatusCode != http.StatusOK {
		return s.failure(resp.StatusCode, data)
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return false, errors.New("the answer is not that of a baton server; check the address")
	}
	return false, nil
}

// failure returns the error for an answer with a status other than 200.
func (s Server) failure(status int, data []byte) (transient bool, _ error) {
	var problem struct {
		Code   string `json:"code"`
		Detail string `json:"detail"`
	}
	_ = json.Unmarshal(data, &problem) // a proxy's page has no detail
	switch problem.Code {
	case "diverged":
		return false, ErrDiverged
	case "stale":
		return false, ErrStale
	case "unauthorized":
		problem.Detail = "the token is wrong, revoked or expired; " +
			"put a new one in BATON_TOKEN, and run baton sync " + s.URL
	}
	transient = status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	detail := text.Head(text.Line(secret.Redact(problem.Detail)), 500)
	return transient, fmt.Errorf("the server answers %d: %s", status, detail)
}
