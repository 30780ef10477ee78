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
		{"lobby", "GET /{$}", signedIn(serveProjectList)},
		{"page", "/projects/{project}/{page...}", signedIn(serveProject)},
		{"signIn", "GET /signin", showSignIn},
		{"signIn", "POST /signin", signInWithToken},
		{"signIn", "GET /signin/oidc", sendToIssuer},
		{"signIn", "GET " + callbackPath, returnFromIssuer},
		{"signOut", "POST /signout", signOut},
	} {
		s.mux.HandleFunc(p.pattern, s.pageHandler(p.name, p.serve))
	}
}

// pageHandler returns the handler for a page. name is its route's name in logs and metrics.
func (s *Server) pageHandler(name string, serve func(context.Context, *call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		rec := w.(*recorder)
		rec.route = name
		if r.PathValue("page") == "pulse" {
			rec.route = "pulse"
		}
		if !web.Admit(w, r, s.config.URL) {
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		c := &call{Server: s, route: route{name: name, role: hub.Reader}, w: w, r: r}
		if err := serve(ctx, c); err != nil {
			refusal := c.problemOf(err)
			web.Refuse(w, r, refusal.Status, refusal.Detail)
		}
		rec.noteCaller(c.caller)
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

func serveProjectList(ctx context.Context, c *call, s hub.SignIn) error {
	c.caller = callerOf(s, "")
	projects, err := c.hub.Projects(ctx)
	if err != nil {
		return err
	}
	list := web.ProjectList{Account: c.caller.account()}
	for _, p := range projects {
		if role := callerOf(s, p.Name).role; role != "" {
			link := web.ProjectLink{Name: p.Name, Role: string(role), Path: projectPath(p.Name)}
			list.Projects = append(list.Projects, link)
		}
	}
	if len(list.Projects) == 1 {
		http.Redirect(c.w, c.r, list.Projects[0].Path, http.StatusSeeOther)
	} else {
		list.Serve(c.w)
	}
	return nil
}

func serveProject(ctx context.Context, c *call, s hub.SignIn) error {
	name := c.r.PathValue("project")
	c.caller = callerOf(s, name)
	if err := c.authorize(); err != nil {
		return err
	}
	project, err := c.hub.Project(ctx, name)
	c.caller.project = project
	if err != nil {
		return err
	}
	visit := web.Visit{Project: name, Open: c.open, Account: c.caller.account()}
	if !c.caller.role.Includes(hub.Reviewer) {
		visit.ReadOnly = "your role here is " + string(c.caller.role) + ", and verdicts need the role reviewer"
	}
	visit.Serve(c.w, c.r.WithContext(ctx), c.r.PathValue("page"))
	return nil
}
