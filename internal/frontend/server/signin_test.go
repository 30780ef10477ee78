package server

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/baton/baton/internal/hosting/hub"
)

// A visitor keeps cookies and follows redirects, as a browser does.
type visitor struct {
	*fixture
	client *http.Client
}

func (f *fixture) visitor() visitor { return visitor{f, &http.Client{Jar: must(cookiejar.New(nil))}} }

// page makes a request like "POST /signin", checks its status, and returns the page with its address.
func (v visitor) page(status int, line, form string, headers ...string) string {
	v.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	req := must(http.NewRequestWithContext(v.t.Context(), method, v.url+path, strings.NewReader(form)))
	req.Header.Set("Accept", "text/html")
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	res := must(v.client.Do(req))
	defer func() { _ = res.Body.Close() }()
	body := string(must(io.ReadAll(res.Body)))
	if res.StatusCode != status {
		v.t.Errorf("%s %q: status %d, not %d: %s", line, headers, res.StatusCode, status, body)
	}
	return "at " + res.Request.URL.RequestURI() + "\n" + body
}

func TestPagesNeedASignIn(t *testing.T) {
	f := newFixture(t, Config{})
	id := f.add(`{"kind":"decision","text":"Use the index"}`)
	v := f.visitor()
	for _, page := range []string{"", "review", "timeline", "search", "pulse", "entry?id=" + id} {
		v.page(401, "GET /projects/shop/"+page, "", "Authorization", "Bearer "+f.tokens[hub.Admin])
	}
	v.page(401, "POST /projects/shop/approve", "id="+id)
	v.page(401, "POST /signin", "token=baton_wrong")
	v.page(403, "POST /signin", "token="+f.tokens[hub.Admin], "Origin", "https://example.com")
	v.page(404, "GET /signin/oidc", "")

	for _, role := range []hub.Role{hub.Reader, hub.Agent} {
		f.has(v.page(200, "POST /signin", "next=/projects/shop/review&token="+f.tokens[role]), "Use the index", "Read-only")
		v.page(403, "POST /projects/shop/approve", "id="+id)
	}
	reviewer := f.token("shop", hub.Reviewer, time.Now())
	f.has(v.page(200, "POST /signin", "next=//example.com&token="+reviewer.Secret), "at /projects/shop/\n")
	if blog, none := v.page(401, "GET /projects/blog/", ""), v.page(401, "GET /projects/none/", ""); strings.ReplaceAll(blog, "blog", "none") != none {
		t.Errorf("a project that exists is told from one that does not:\n%s\n%s", blog, none)
	}
	v.page(401, "GET "+shop+"/brief", "") // the API takes no cookie
	v.page(403, "GET /projects/shop/", "", "Host", "example.com")
	v.page(403, "POST /projects/shop/approve", "id="+id, "Origin", "https://example.com")
	v.page(200, "POST /projects/shop/approve", "id="+id, "Origin", f.url)
	f.has(f.want(200, hub.Reader, "GET /entries/"+id, "").body, `"authority":"approved"`)

	must(f.hub.RevokeToken(t.Context(), reviewer.Project, reviewer.ID))
	v.page(401, "GET /projects/shop/", "")

	// Signing out ends the session, and does not just drop the cookie.
	v.page(200, "POST /signin", "token="+f.tokens[hub.Admin])
	cookie := v.client.Jar.Cookies(must(url.Parse(f.url)))[0].String()
	f.visitor().page(200, "GET /projects/shop/", "", "Cookie", cookie)
	v.page(200, "POST /signout", "")
	f.visitor().page(401, "GET /projects/shop/", "", "Cookie", cookie)
}

// codeIssuer signs everybody in at once, with changes to the claims of the ID token.
func codeIssuer(t *testing.T, changes *schema) string {
	keys, mux := newIssuer(t), http.NewServeMux()
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	var asked url.Values
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.MarshalWrite(w, schema{"issuer": web.URL, "authorization_endpoint": web.URL + "/auth", "token_endpoint": web.URL + "/token", "jwks_uri": keys.url + "/keys", "scopes_supported": []string{"openid", "profile", "groups"}})
	})
	mux.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) {
		asked = r.URL.Query()
		http.Redirect(w, r, asked.Get("redirect_uri")+"?code=the-code&state="+asked.Get("state"), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if _, secret, _ := r.BasicAuth(); secret != "the-secret" || r.FormValue("code") != "the-code" || asked.Get("scope") != "openid groups profile" ||
			oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != asked.Get("code_challenge") {
			http.Error(w, "invalid_grant", http.StatusBadRequest)
			return
		}
		claims := schema{"iss": web.URL, "aud": "pages", "sub": "user@example.com", "nonce": asked.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix(), "roles": []string{"shop:reviewer", "blog:reader"}}
		maps.Copy(claims, *changes)
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, schema{"access_token": "unused", "token_type": "Bearer", "id_token": oidctest.SignIDToken(keys.key, "key", oidc.RS256, string(must(json.Marshal(claims))))})
	})
	return web.URL
}

func TestSignInThroughAnIssuer(t *testing.T) {
	var changes schema
	f := newFixture(t, Config{OIDC: OIDC{Issuer: codeIssuer(t, &changes), Claim: "roles", ClientID: "pages", ClientSecret: "the-secret", Scopes: []string{"groups"}}})
	id := f.add(`{"kind":"decision","text":"Use the index"}`)
	v := f.visitor()
	f.has(v.page(401, "GET /projects/shop/review", ""), "/signin/oidc?next=")
	v.page(401, "GET /signin/callback?code=the-code&state=", "")
	for _, changes = range []schema{{"aud": "another"}, {"nonce": "another"}, {"sub": ""}, {"exp": time.Now().Add(-time.Hour).Unix()}} {
		v.page(401, "GET /signin/oidc", "")
	}
	changes = nil
	f.has(v.page(200, "GET /signin/oidc?next=/projects/shop/review", ""), "at /projects/shop/review", "Use the index")
	f.has(v.page(200, "GET /", ""), `href="/projects/blog/"`, `href="/projects/shop/"`)
	f.has(v.page(200, "GET /projects/blog/", ""), "Read-only")
	v.page(200, "POST /projects/shop/approve", "id="+id)
	f.has(v.page(200, "GET /projects/shop/entry?id="+id, ""), "by oidc/")
	f.has(v.page(403, "GET /projects/none/", ""), "no role", `href="/"`)

	// The name is shown for what the account did before it had one too, and is in no event.
	changes = schema{"name": "The <Release> Team"}
	f.has(v.page(200, "GET /signin/oidc", ""), "as The &lt;Release&gt; Team")
	for _, page := range []string{"entry?id=" + id, "timeline"} {
		if body := v.page(200, "GET /projects/shop/"+page, ""); strings.Count(body, "The &lt;Release&gt; Team") < 2 || regexp.MustCompile(`[ >]oidc/`).MatchString(body) {
			t.Errorf("%s does not use the name:\n%s", page, body)
		}
	}
	if events := f.want(200, hub.Reader, "GET /events", "").body; strings.Contains(events, "Release") {
		t.Errorf("the name is in the events: %s", events)
	}

	// The latest sign-in is the one that acts.
	f.has(v.page(200, "POST /signin", "token="+f.tokens[hub.Reader]), "a-reader", "Read-only")
	f.has(v.page(200, "GET /projects/blog/", ""), "Release")
	f.has(v.page(200, "GET /signin/oidc?next=/projects/shop/", ""), "Release")
}

func TestATokenLeadsToItsOwnProject(t *testing.T) {
	f := newFixture(t, Config{})
	f.has(f.visitor().page(200, "POST /signin", "next=/projects/blog/review&token="+f.tokens[hub.Reader]), "at /projects/shop/\n")
}

func TestUnknownAddresses(t *testing.T) {
	f := newFixture(t, Config{})
	v := f.visitor()
	v.page(200, "POST /signin", "token="+f.tokens[hub.Reader])
	for path, back := range map[string]string{"/nowhere": "/", "/assets/none.css": "/", "/projects/shop/a/b": ".././"} {
		f.has(v.page(404, "GET "+path, ""), "Not found", `href="`+back+`"`)
	}
	f.has(v.page(200, "GET /projects/shop", ""), "at /projects/shop/\n")
	f.has(v.page(200, "GET /projects", ""), "at /projects/\n")
	v.page(405, "POST /healthz", "")
}
