package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/baton/baton/internal/frontend/web"
	"github.com/baton/baton/internal/hosting/hosted"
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
		{"lobby", "GET /{$}", serveProjectList},
		{"lobby", "GET " + projectsPath + "{$}", serveProjectList},
		{"page", "/projects/{project}/{page...}", serveProject},
		{"signIn", "GET /signin", showSignIn},
		{"signIn", "POST /signin", signInWithToken},
		{"signIn", "GET /signin/oidc", sendToIssuer},
		{"signIn", "GET " + callbackPath, returnFromIssuer},
		{"signOut", "POST /signout", signOut},
	} {
		s.mux.HandleFunc(p.pattern, s.pageHandler(p.name, p.serve))
	}
	s.mux.HandleFunc(anyPath, s.refuseUnknownPage)
}

const (
	anyPath      = "/"
	projectsPath = "/projects/"
)

// refuseUnknownPage answers a request outside the API that matches no route.
func (s *Server) refuseUnknownPage(w http.ResponseWriter, r *http.Request) {
	web.Protect(w)
	if allowed := s.methodsAt(r.URL); allowed != "" {
		w.Header().Set("Allow", allowed)
		web.Refuse(w, r, http.StatusMethodNotAllowed, "This address takes only "+allowed+".")
		return
	}
	web.Refuse(w, r, http.StatusNotFound, "There is no such page.")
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

// callerAmong returns who a browser is in a project: by a token for it, or else by their account.
func callerAmong(signIns []hub.SignIn, project string) (who caller) {
	for _, s := range signIns {
		switch {
		case s.Token.Project.Name == project:
			return callerOf(s, project)
		case s.Subject != "":
			who = callerOf(s, project)
		}
	}
	return who
}

func (who caller) shownName() string { return cmp.Or(who.fullName, who.account()) }

func projectPath(name string) string { return projectsPath + name + "/" }

// serveProjectList lists the visitor's projects. At the top of the server, it goes to the only one.
func serveProjectList(ctx context.Context, c *call) error {
	signIns, err := c.signIns(ctx, c.sessionCookies()...)
	if err != nil {
		return err
	}
	if len(signIns) == 0 {
		c.askToSignIn()
		return nil
	}
	c.caller = callerOf(signIns[0], "")
	projects, err := c.hub.Projects(ctx)
	if err != nil {
		return err
	}
	var list web.ProjectList
	for _, p := range projects {
		who := callerAmong(signIns, p.Name)
		if who.role == "" {
			continue
		}
		list.Projects = append(list.Projects,
			web.ProjectLink{Name: p.Name, Role: string(who.role), Account: who.shownName(), Path: projectPath(p.Name)})
	}
	if len(list.Projects) == 1 && c.r.URL.Path != projectsPath {
		http.Redirect(c.w, c.r, list.Projects[0].Path, http.StatusSeeOther)
		return nil
	}
	if i := slices.IndexFunc(signIns, func(s hub.SignIn) bool { return s.Subject != "" }); i >= 0 {
		list.Account = callerOf(signIns[i], "").shownName()
	}
	list.Serve(c.w)
	return nil
}

func serveProject(ctx context.Context, c *call) error {
	name := c.r.PathValue("project")
	signIns, err := c.signIns(ctx, cookieFor(name), cookieFor(""))
	if err != nil {
		return err
	}
	c.caller = callerAmong(signIns, name)
	if c.caller.id == "" {
		c.askToSignIn()
		return nil
	}
	if c.caller.role == "" {
		return forbidden("Your account has no role in this project. Check its name, or ask its admin for one.")
	}
	if err := c.authorize(); err != nil {
		return err
	}
	project, err := c.hub.Project(ctx, name)
	c.caller.project = project
	if err != nil {
		return err
	}
	if c.r.Method == http.MethodGet { // a write must not wait for a second connection while it has the project's lock
		c.names = sync.OnceValues(func() (hosted.Names, error) { return c.hub.Names(ctx, project) })
	}
	visit := web.Visit{Project: name, Open: c.open, Account: c.caller.shownName(), Server: c.address()}
	if !c.caller.role.Includes(hub.Reviewer) {
		visit.ReadOnly = "your role here is " + string(c.caller.role) + ", and verdicts need the role reviewer"
	}
	visit.Serve(c.w, c.r.WithContext(ctx), c.r.PathValue("page"))
	return nil
}

// address returns where clients reach the server. [web.Admit] must have checked the request's host.
func (c *call) address() string {
	switch {
	case c.config.URL != "":
		return c.config.URL
	case c.r.TLS != nil:
		return "https://" + c.r.Host
	}
	return "http://" + c.r.Host
}
