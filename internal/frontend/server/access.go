package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/baton/baton/internal/frontend/web"
	"github.com/baton/baton/internal/hosting/hub"
)

// A caller is who a request is from, and their role in the project that it names.
type caller struct {
	project  hub.Project
	role     hub.Role // "" if they have none there
	name, id string
	// isAccount says that an OIDC issuer vouches for them, and fullName is what it calls them, if it says.
	isAccount bool
	fullName  string
}

// account returns what stands for the caller in the hub, and in the pages if they have no other name.
func (who caller) account() string {
	if who.isAccount {
		return hub.AccountID(who.id)
	}
	return who.name
}

// admit checks a request's origin, token, rate and role. Only those with a role in a project
// can learn whether it exists.
func (c *call) admit() error {
	if !web.OwnOrigin(c.r, c.config.URL) {
		return forbidden("pages of other origins may not call this server")
	}
	ctx, cancel := context.WithTimeout(c.r.Context(), requestTimeout)
	defer cancel()
	who, known, err := c.identify(ctx)
	c.caller = who // for the log, even if they are refused
	if err != nil {
		return err
	}
	if !known {
		c.challenge("invalid_token")
		return problem{http.StatusUnauthorized, "unauthorized",
			"the request has no valid token; send one that has not expired, as Authorization: Bearer TOKEN"}
	}
	if who.isAccount && !who.role.Includes(c.route.role) {
		c.challenge("insufficient_scope")
	}
	return c.authorize()
}

// authorize checks the rate and the role of a known caller.
func (c *call) authorize() error {
	switch {
	case !c.limits.allow(c.caller.id, time.Now()):
		return problem{http.StatusTooManyRequests, "rate-limited",
			fmt.Sprintf("each caller may make %d requests a second; wait, and send it again", c.config.Rate)}
	case c.caller.role == "":
		return forbidden("the token is not for this project; check the project's name, or ask its admin for a token")
	case !c.caller.role.Includes(c.route.role):
		return forbidden(fmt.Sprintf("this needs the role %s, and the token has %s; ask the project's admin",
			c.route.role, c.caller.role))
	}
	return nil
}

// identify returns who the request's bearer token belongs to: one of the server's own, or the OIDC issuer's.
func (c *call) identify(ctx context.Context) (who caller, known bool, err error) {
	scheme, secret, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, false, nil
	}
	secret = strings.TrimSpace(secret)
	project := c.r.PathValue("project")
	if strings.HasPrefix(secret, hub.TokenPrefix) {
		t, valid, err := c.replica.Authenticate(ctx, secret, time.Now())
		return holderOf(t, project), valid, err
	}
	if c.issuer == nil {
		return caller{}, false, nil
	}
	who, known = c.issuer.identify(ctx, secret, project)
	if who.role == "" {
		return who, known, nil
	}
	who.project, err = c.hub.Project(ctx, project)
	if err != nil {
		return who, known, err
	}
	return who, known, c.learnName(ctx, who)
}

// learnName keeps the name in an access token, if the account has none yet. A sign-in's replaces it.
func (c *call) learnName(ctx context.Context, who caller) error {
	if who.fullName == "" || c.r.Method == http.MethodGet {
		return nil
	}
	known, err := c.hub.AccountName(ctx, who.id)
	if err != nil || known != "" {
		return err
	}
	return c.hub.SetAccountName(ctx, who.id, who.fullName)
}

// holderOf returns the holder of a token, with their role in a project.
func holderOf(t hub.Token, project string) caller {
	who := caller{name: t.Name, id: t.ID}
	if t.Project.Name == project {
		who.project, who.role = t.Project, t.Role
	}
	return who
}

// challenge tells a client how to sign in, as in RFC 6750. fault is what is wrong with its token, if it sent one.
func (c *call) challenge(fault string) {
	value := `Bearer realm="baton"`
	if c.r.Header.Get("Authorization") != "" {
		value += `, error="` + fault + `"`
	}
	if c.issuer != nil {
		project := c.r.PathValue("project")
		if scopes := c.issuer.scopesFor(project, c.route.role); len(scopes) > 0 {
			value += `, scope="` + strings.Join(scopes, " ") + `"`
		}
		value += `, resource_metadata="` + c.config.URL + metadataPath + mcpPath(project) + `"`
	}
	c.w.Header().Set("WWW-Authenticate", value)
}
