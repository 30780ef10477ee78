package server

import (
	"crypto/rand"
	"crypto/rsa"
	"maps"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/hosting/hub"
)

type testIssuer struct {
	url string
	key *rsa.PrivateKey
}

func newIssuer(t *testing.T) testIssuer {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	s := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	s.SetIssuer(web.URL)
	return testIssuer{web.URL, key}
}

func TestOIDC(t *testing.T) {
	ours, theirs := newIssuer(t), newIssuer(t)
	f := newFixture(t, Config{OIDC: OIDC{Issuer: ours.url, Claim: "roles"}})
	sign := func(by testIssuer, changes schema) string {
		claims := schema{"iss": ours.url, "aud": f.url, "sub": "user@example.com", "exp": time.Now().Add(time.Hour).Unix(), "roles": []string{"shop:reader", "shop:reviewer", "blog:admin"}}
		maps.Copy(claims, changes)
		return oidctest.SignIDToken(by.key, "key", oidc.RS256, string(must(json.Marshal(claims))))
	}
	id := f.add(`{"kind":"decision","text":"Use the index"}`)
	for name, c := range map[string]struct {
		token         string
		read, approve int
	}{
		"a reviewer":                {sign(ours, nil), 200, 200},
		"roles in one string":       {sign(ours, schema{"roles": "openid shop:agent"}), 200, 403},
		"for the MCP address":       {sign(ours, schema{"aud": f.url + shop + "/mcp"}), 200, 403},
		"another project's role":    {sign(ours, schema{"roles": []string{"blog:admin", "shop:owner"}}), 403, 403},
		"another project's address": {sign(ours, schema{"aud": f.url + "/v1/projects/blog/mcp"}), 401, 401},
		"another audience":          {sign(ours, schema{"aud": "elsewhere"}), 401, 401},
		"another issuer":            {sign(ours, schema{"iss": theirs.url}), 401, 401},
		"another key":               {sign(theirs, nil), 401, 401},
		"expired":                   {sign(ours, schema{"exp": time.Now().Add(-time.Hour).Unix()}), 401, 401},
		"no subject":                {sign(ours, schema{"sub": ""}), 401, 401},
	} {
		read, approve := f.send(c.token, "GET "+shop+"/brief", ""), f.send(c.token, "POST "+shop+"/entries/"+id+"/approve", "")
		if read.status != c.read || approve.status != c.approve {
			t.Errorf("%s: statuses %d and %d", name, read.status, approve.status)
		}
	}
	if r := f.send(sign(ours, nil), "GET "+shop+"/entries/"+id, ""); r.text("authority") != "approved" || strings.Contains(r.body, "example.com") {
		t.Errorf("the approval does not count, or names the subject: %s", r.body)
	}

	// A client that has no token finds the issuer.
	_, link, _ := strings.Cut(f.send("", "POST "+shop+"/mcp", "{}").header.Get("WWW-Authenticate"), `resource_metadata="`+f.url)
	f.has(f.send("", "GET "+strings.TrimSuffix(link, `"`), "").body, `"resource":"`+f.url+shop+`/mcp"`, `"authorization_servers":["`+ours.url+`"]`)
}

func TestAClientIsToldTheScope(t *testing.T) {
	by := newIssuer(t)
	for name, c := range map[string]struct {
		OIDC
		scope, listed string
	}{
		"roles are scopes":    {OIDC{Claim: "scope"}, `scope="shop:agent"`, `"scopes_supported":["shop:agent"]`},
		"roles need a scope":  {OIDC{Claim: "groups", Scopes: []string{"groups", "teams"}}, `scope="groups teams"`, `"scopes_supported":["groups","teams"]`},
		"roles need no scope": {OIDC: OIDC{Claim: "baton_roles"}},
	} {
		c.Issuer = by.url
		f := newFixture(t, Config{OIDC: c.OIDC})
		challenge := f.send("", "POST "+shop+"/mcp", "{}").header.Get("WWW-Authenticate")
		metadata := f.send("", "GET "+metadataPath+shop+"/mcp", "").body
		f.has(challenge, c.scope)
		f.has(metadata, c.listed)
		if c.scope == "" && strings.Contains(challenge+metadata, "scope") {
			t.Errorf("%s: %s, %s", name, challenge, metadata)
		}
		claims := schema{"iss": by.url, "aud": f.url + shop + "/mcp", "sub": "one", "exp": time.Now().Add(time.Hour).Unix()}
		r := f.send(oidctest.SignIDToken(by.key, "key", oidc.RS256, string(must(json.Marshal(claims)))), "POST "+shop+"/mcp", "{}")
		if r.status != 403 {
			t.Errorf("%s: with no role, the status is %d", name, r.status)
		}
		f.has(r.header.Get("WWW-Authenticate"), `error="insufficient_scope"`, c.scope)
	}
}

func TestAnEffectInDoubtSaysWhoseItIs(t *testing.T) {
	by := newIssuer(t)
	f := newFixture(t, Config{OIDC: OIDC{Issuer: by.url, Claim: "scope"}})
	claims := schema{"iss": by.url, "aud": f.url, "sub": "one", "exp": time.Now().Add(time.Hour).Unix(), "scope": "shop:agent", "preferred_username": "mailer"}
	f.send(oidctest.SignIDToken(by.key, "key", oidc.RS256, string(must(json.Marshal(claims)))), "POST "+shop+"/effects", `{"key":"mail-1"}`)
	f.want(201, hub.Agent, "POST /effects", `{"key":"mail-2"}`)
	f.has(f.want(409, hub.Agent, "POST /effects", `{"key":"mail-2"}`).text("detail"), "by a-agent", "may still be running")

	page := f.visitor().page(200, "POST /signin", "next=/projects/shop/review&token="+f.tokens[hub.Reader])
	f.has(page, "by <strong>mailer</strong>", "by <strong>a-agent</strong>", "may still be running")
}
