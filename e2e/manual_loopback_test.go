//go:build unix

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

// The servers on loopback that take the place of those that the manual names.

// server starts one that has the project shop, and returns an agent's token too.
func (s shop) server() (url, token string) {
	url = s.serve("baton serve project create shop; baton serve --listen 127.0.0.1:0")
	return url, s.token()
}

func (s shop) token() string {
	return strings.TrimSpace(s.run("baton", "serve", "token", "create", "shop", "ci"))
}

// serve runs a script that ends in baton serve, until the test is over.
func (s shop) serve(script string) (url string) {
	sh := s.start(script)
	sh.answer("url=", "")
	return sh.answer("\r", "")
}

// serveWithIssuer is [shop.serve] with an OIDC issuer on loopback. sign makes a token that has the claim.
func (s shop) serveWithIssuer(script string) (url string, sign func(claim string) string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	s.must(err)
	provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	web := httptest.NewServer(provider)
	s.Cleanup(web.Close)
	provider.SetIssuer(web.URL)

	s.run("baton", "serve", "project", "create", "shop")
	address := "127.0.0.1:" + s.freePort()
	url = s.serve(s.fill(script, "baton serve", "baton serve --listen "+address, "https://baton.example.com", "http://"+address, "https://login.example.com", web.URL))
	return url, func(claim string) string {
		return oidctest.SignIDToken(key, "key", oidc.RS256, fmt.Sprintf(`{"iss": %q, "aud": %q, "sub": "user", "exp": %d, %s}`, web.URL, url, time.Now().Add(time.Hour).Unix(), claim))
	}
}

func (s shop) freePort() string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.must(l.Close())
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

// get returns the body of an answer, with a bearer token if there is one.
func (s shop) get(url, token string) string {
	req, err := http.NewRequestWithContext(s.Context(), http.MethodGet, url, nil)
	s.must(err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	jar, _ := cookiejar.New(nil)
	resp, err := (&http.Client{Jar: jar}).Do(req)
	s.must(err)
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	s.must(err)
	return string(body)
}

// An exchange is words that a model must be sent, and the body of its reply.
type exchange struct{ hears, reply string }

// model returns the address of a scripted one, which must get just these requests.
func (s shop) model(script ...exchange) (url string) {
	var asked atomic.Int64
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		n := int(asked.Add(1))
		if n > len(script) || !strings.Contains(string(body), script[n-1].hears) {
			s.Errorf("the model's request %d is %s", n, body)
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, script[n-1].reply)
	}))
	s.Cleanup(func() {
		if web.Close(); int(asked.Load()) != len(script) {
			s.Errorf("the model got %d requests, want %d", asked.Load(), len(script))
		}
	})
	return web.URL
}
