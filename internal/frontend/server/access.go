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

// admit lets a request in, or says why not. Whether a project exists is told only to
// those with a role in it.
func (c *call) admit() (err error) {
	if !web.OwnOrigin(c.r, c.config.URL) {
		return problem{http.StatusForbidden, "forbidden", "pages of other origins may not call this server"}
	}
	ctx, cancel := context.WithTimeout(c.r.Context(), patience)
	defer cancel()
	var known bool
	if c.caller, known, err = c.identify(ctx); err != nil {
		return err
	}
	if !known {
		c.challenge()
		return problem{http.StatusUnauthorized, "unauthorized", "the request has no valid token; send one that has not expired, as Authorization: Bearer TOKEN"}
	}
	return c.authorize()
}

// authorize is the rest of admit, for a caller who is known.
func (c *call) authorize() error {
	switch {
	case !c.limits.allow(c.caller.id, time.Now()):
		return problem{http.StatusTooManyRequests, "rate-limited", fmt.Sprintf("each caller may make %d requests a second; wait, and send it again", c.config.Rate)}
	case c.caller.role == "":
		return problem{http.StatusForbidden, "forbidden", "the token is not for this project; check the project's name, or ask its admin for a token"}
	case !c.caller.role.Includes(c.route.role):
		return problem{http.StatusForbidden, "forbidden", fmt.Sprintf("this needs the role %s, and the token has %s; ask the project's admin", c.route.role, c.caller.role)}
	}
	return nil
}

func (c *call) identify(ctx context.Context) (who caller, known bool, err error) {
	scheme, secret, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	project := c.r.PathValue("project")
	switch secret = strings.TrimSpace(secret); {
	case !strings.EqualFold(scheme, "Bearer"):
		return who, false, nil
	case strings.HasPrefix(secret, hub.TokenPrefix):
		t, valid, err := c.hub.Authenticate(ctx, secret, time.Now())
		return holderOf(t, project), valid, err
	case c.issuer != nil:
		if who, known = c.issuer.identify(ctx, secret, project); who.role != "" {
			who.project, err = c.hub.Project(ctx, project)
		}
	}
	return who, known, err
}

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
