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
