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
		c.challenge()
		return problem{http.StatusUnauthorized, "unauthorized",
			"the request has no valid token; send one that has not expired, as Authorization: Bearer TOKEN"}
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
	if who.role != "" {
		who.project, err = c.hub.Project(ctx, project)
	}
	return who, known, err
}

// holderOf returns the holder of a token, with their role in a project.
func holderOf(t hub.Token, project string) caller {
	who := caller{name: t.Name, id: t.ID}
	if t.Project.Name == project {
		who.project, who.role = t.Project, t.Role
	}
	return who
}

// challenge tells a client how to sign in.
func (c *call) challenge() {
	value := `Bearer realm="baton"`
	if c.r.Header.Get("Authorization") != "" {
		value += `, error="invalid_token"`
	}
	if c.issuer != nil {
		value += `, resource_metadata="` + c.config.URL + metadataPath + mcpPath(c.r.PathValue("project")) + `"`
	}
	c.w.Header().Set("WWW-Authenticate", value)
}
