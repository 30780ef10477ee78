package web

import (
	"cmp"
	"net/http"
)

// This file has the pages of a server that come before any project's.

// A SignInForm is the page on which people sign in.
type SignInForm struct {
	OIDC    bool   // the server has an issuer to send people to
	Next    string // the path to go on to
	Problem string
}

// Serve shows the form with the given status.
func (f SignInForm) Serve(w http.ResponseWriter, r *http.Request, status int) {
	if !wantsHTML(r) && status != http.StatusOK {
		http.Error(w, cmp.Or(f.Problem, "You are signed out; reload the page to sign in."), status)
		return
	}
	writeHTML(w, status, "signin", f, nil)
}

// A ProjectList is the page that lists the projects in which somebody has a role.
type ProjectList struct {
	Account  string // "" if they have only tokens
	Projects []ProjectLink
}

// A ProjectLink is a project in a [ProjectList].
type ProjectLink struct{ Name, Role, Account, Path string }

// Serve shows the list.
func (l ProjectList) Serve(w http.ResponseWriter) { writeHTML(w, http.StatusOK, "projects", l, nil) }

// Refuse shows a message, with a way back to the server's first page.
func Refuse(w http.ResponseWriter, r *http.Request, status int, message string) {
	writeMessage(w, r, status, message, link{"Back to the start", "/"})
}
