package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/upstream"
	"github.com/baton/baton/internal/hosting/hub"
)

const metadataPath = "/.well-known/oauth-protected-resource"

func mcpPath(project string) string { return "/v1/projects/" + url.PathEscape(project) + "/mcp" }

// OIDC says whose signed tokens are accepted besides the server's own.
type OIDC struct {
	Issuer   string
	Audience string // the server's URL, if ""
	// Claim is the one that lists a caller's roles, each as PROJECT:ROLE.
	Claim string
	// ClientID, if set, lets people sign in to the pages through the issuer. A public
	// client has no secret.
	ClientID, ClientSecret string
	// Scopes are those that the issuer needs to include Claim. Sign-ins and MCP clients ask for them.
	Scopes []string
}

// profileScope asks an issuer for the name of an account.
const profileScope = "profile"

// An issuer is the OIDC provider whose tokens the server accepts.
type issuer struct {
	OIDC
	url      string
	log      *slog.Logger
	verifier *oidc.IDTokenVerifier
	client   *http.Client
	flow     oauth2.Config
}

// discover reads the issuer's configuration.
func discover(ctx context.Context, c Config) (*issuer, error) {
	if c.URL == "" {
		return nil, errors.New("OIDC needs the address that clients use; give it with --url")
	}
	u, err := url.Parse(c.OIDC.Issuer)
	if err != nil || u.Scheme != "https" && !upstream.IsLoopback(u.Hostname()) {
		return nil, errors.New("an OIDC issuer must be an https:// URL, unless it is on this machine")
	}
	client := &http.Client{Timeout: 10 * time.Second}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), c.OIDC.Issuer)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration of the OIDC issuer %s; check --oidc-issuer: %w",
			c.OIDC.Issuer, err)
	}
	if c.OIDC.Audience == "" {
		c.OIDC.Audience = c.URL
	}
	var offers struct {
		Scopes []string `json:"scopes_supported"`
	}
	_ = provider.Claims(&offers) // without that list, people only go without names
	if slices.Contains(offers.Scopes, profileScope) && !slices.Contains(c.OIDC.Scopes, profileScope) {
		c.OIDC.Scopes = slices.Concat(c.OIDC.Scopes, []string{profileScope})
	}
	return &issuer{
		OIDC:   c.OIDC,
		url:    c.URL,
		log:    c.Log,
		client: client,
		// The audience depends on the use, so the callers of verify check it.
		verifier: provider.Verifier(&oidc.Config{SkipClientIDCheck: true}),
		flow: oauth2.Config{
			ClientID:     c.OIDC.ClientID,
			ClientSecret: c.OIDC.ClientSecret,
			Endpoint:     provider.Endpoint(),
			RedirectURL:  c.URL + callbackPath,
			Scopes:       append([]string{oidc.ScopeOpenID}, c.OIDC.Scopes...),
		},
	}, nil
}

// verify checks a token's signature, issuer and time, and returns who it is for.
func (i *issuer) verify(ctx context.Context, raw string) (*oidc.IDToken, hub.SignIn, error) {
	token, err := i.verifier.Verify(ctx, raw)
	if err != nil {
		return nil, hub.SignIn{}, err
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return nil, hub.SignIn{}, err
	}
	if token.Subject == "" {
		return nil, hub.SignIn{}, errors.New("it has no subject")
	}
	// Events cannot be erased, so they get only a digest of the subject, which may be an email address.
	sum := sha256.Sum256([]byte(token.Issuer + "\n" + token.Subject))
	grants := slices.DeleteFunc(wordsOf(claims[i.Claim]), func(grant string) bool {
		return strings.ContainsFunc(grant, unicode.IsSpace)
	})
	return token, hub.SignIn{Subject: fmt.Sprintf("%x", sum[:8]), Grants: grants, Name: nameIn(claims)}, nil
}

// nameIn returns what a token calls its account, or "".
func nameIn(claims map[string]any) string {
	const longest = 64
	claim := func(name string) string {
		value, _ := claims[name].(string)
		return text.Line(value)
	}
	return text.Head(cmp.Or(claim("name"), claim("preferred_username"), claim("email")), longest)
}

// scopesFor returns what a client should ask the issuer for, to have a role in a project, which may be "".
// A role is a scope only where the roles are read from the token's scopes. A client that needs only
// to read is told of the role agent, since an MCP client uses one token for all its tools.
func (i *issuer) scopesFor(project string, role hub.Role) []string {
	if project == "" || i.Claim != "scope" && i.Claim != "scp" {
		return i.Scopes
	}
	if !role.Includes(hub.Agent) {
		role = hub.Agent
	}
	return slices.Concat(i.Scopes, []string{url.PathEscape(project) + ":" + string(role)})
}

// subjectOf returns an issuer's subject with their highest role in a project.
func subjectOf(s hub.SignIn, project string) caller {
	who := caller{name: hub.OIDCName, id: s.Subject, isAccount: true, fullName: s.Name}
	for _, role := range hub.Roles() {
		if slices.Contains(s.Grants, project+":"+string(role)) {
			who.role = role
		}
	}
	return who
}

// identify returns who a token is from, and their highest role in a project. One that was
// issued for the project's MCP address is in a model's hands, so it is an agent's at most.
func (i *issuer) identify(ctx context.Context, raw, project string) (who caller, known bool) {
	token, subject, err := i.verify(ctx, raw)
	if err != nil {
		i.log.Info("an OIDC token was refused", "error", err)
		return who, false
	}
	highest := hub.Admin
	if slices.Contains(token.Audience, i.url+mcpPath(project)) {
		highest = hub.Agent
	} else if !slices.Contains(token.Audience, i.Audience) {
		i.log.Info("an OIDC token was refused", "audience", token.Audience)
		return who, false
	}
	who = subjectOf(subject, project)
	if who.role.Includes(highest) {
		who.role = highest
	}
	return who, true
}

// wordsOf reads a claim that is a list, or one string with spaces, as scope is.
func wordsOf(claim any) (words []string) {
	if s, ok := claim.(string); ok {
		return strings.Fields(s)
	}
	list, _ := claim.([]any)
	for _, v := range list {
		if s, ok := v.(string); ok {
			words = append(words, s)
		}
	}
	return words
}

// A resource is the metadata of RFC 9728, by which a client finds the issuer.
type resource struct {
	Resource string   `json:"resource"`
	Servers  []string `json:"authorization_servers"`
	Methods  []string `json:"bearer_methods_supported"`
	Scopes   []string `json:"scopes_supported,omitempty"`
}

// describeResource gives the same answer for any project name, so that it reveals no project.
func describeResource(_ context.Context, c *call, _ none) (resource, error) {
	if c.issuer == nil {
		return resource{}, notFound("this server has no OIDC issuer; ask the project's admin for a token")
	}
	r := resource{Resource: c.config.URL, Servers: []string{c.issuer.Issuer}, Methods: []string{"header"}}
	project := c.r.PathValue("project")
	r.Scopes = c.issuer.scopesFor(project, hub.Agent)
	if project != "" {
		r.Resource += mcpPath(project)
	}
	return r, nil
}
