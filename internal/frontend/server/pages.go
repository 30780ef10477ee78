package server

import (
	"context"
	"net/http"

	"github.com/baton/baton/internal/frontend/web"
	"github.com/baton/baton/internal/hosting/hub"
)

// addPages adds what is for browsers. Only these routes take a cookie, and they take no
// bearer token. None is part of the API.
func (s *Server) addPages() {
	for _, p := range []struct {
		name, pattern string
		serve         func(context.Context, *call) error
	}{
		{"asset", "GET /assets/", serveAsset},
		{"lobby", "GET /{$}", signedIn(serveLobby)},
		{"page", "/projects/{project}/{page...}", signedIn(serveProject)},
		{"signIn", "GET /signin", showDoor},
		{"signIn", "POST /signin", signInWithToken},
		{"signIn", "GET /signin/oidc", sendToIssuer},
		{"signIn", "GET " + callbackPath, returnFromIssuer},
		{"signOut", "POST /signout", signOut},
	} {
		s.mux.HandleFunc(p.pattern, func(w http.ResponseWriter, r *http.Request) {
			rec := w.(*recorder)
			c := &call{Server: s, route: route{name: p.name, role: hub.Reader}, w: w, r: r}
			if rec.route = p.name; r.PathValue("page") == "pulse" {
				rec.route = "pulse"
			}
			if !web.Admit(w, r, s.config.URL) {
				return
			}
			ctx, cancel := context.WithTimeout(r.Context(), patience)
			defer cancel()
			if err := p.serve(ctx, c); err != nil {
				refusal := c.problemOf(err)
				web.Refuse(w, r, refusal.Status, refusal.Detail)
			}
			rec.project, rec.caller = c.caller.project.Name, c.caller.id
		})
	}
}

func serveAsset(_ context.Context, c *call) error {
	if !web.ServeAsset(c.w, c.r) {
		return notFound("there is no such file")
	}
	return nil
}

// callerOf returns who a browser is, with their role in a project.
func callerOf(s hub.SignIn, project string) caller {
	if s.Subject != "" {
		return subjectOf(s, project)
	}
	return holderOf(s.Token, project)
}

func (who caller) account() string {
	if who.name == "oidc" {
		return who.name + "/" + who.id // as events have it
	}
	return who.name
}

func projectPath(name string) string { return "/projects/" + name + "/" }

func serveLobby(ctx context.Context, c *call, s hub.SignIn) error {
	c.caller = callerOf(s, "")
	projects, err := c.hub.Projects(ctx)
	if err != nil {
		return err
	}
	lobby := web.Lobby{Account: c.caller.account()}
	for _, p := range projects {
		if role := callerOf(s, p.Name).role; role != "" {
			lobby.Projects = append(lobby.Projects, web.Room{Name: p.Name, Role: string(role), Path: projectPath(p.Name)})
		}
	}
	if len(lobby.Projects) == 1 {
		http.Redirect(c.w, c.r, lobby.Projects[0].Path, http.StatusSeeOther)
	} else {
		lobby.Serve(c.w)
	}
	return nil
}

func serveProject(ctx context.Context, c *call, s hub.SignIn) (err error) {
	name := c.r.PathValue("project")
	c.caller = callerOf(s, name)
	if err := c.authorize(); err != nil {
		return err
	}
	if c.caller.project, err = c.hub.Project(ctx, name); err != nil {
		return err
	}
	visit := web.Visit{Project: name, Open: c.open, Account: c.caller.account()}
	if !c.caller.role.Includes(hub.Reviewer) {
		visit.ReadOnly = "your role here is " + string(c.caller.role) + ", and verdicts need the role reviewer"
	}
	visit.Serve(c.w, c.r.WithContext(ctx), c.r.PathValue("page"))
	return nil
}
