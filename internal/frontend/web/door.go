package web

import (
	"cmp"
	"net/http"
)

// This file is the pages of a server that come before any project's.

// A Door is the form for signing in.
type Door struct {
	OIDC    bool   // the server has an issuer to send people to
	Next    string // the path to go on to
	Problem string
}

// Serve shows the form with the given status.
func (d Door) Serve(w http.ResponseWriter, r *http.Request, status int) {
	if !navigates(r) && status != http.StatusOK {
		http.Error(w, cmp.Or(d.Problem, "You are not signed in; reload the page to sign in."), status)
		return
	}
	writeHTML(w, status, "door", d)
}

// A Lobby is the projects in which somebody has a role.
type Lobby struct {
	Account  string
	Projects []Room
}

// A Room is a project in a [Lobby].
type Room struct{ Name, Role, Path string }

// Serve shows the list.
func (l Lobby) Serve(w http.ResponseWriter) { writeHTML(w, http.StatusOK, "lobby", l) }

// Refuse shows a message, with a way back to the server's first page.
func Refuse(w http.ResponseWriter, r *http.Request, status int, message string) {
	say(w, r, status, message, link{"Back to the start", "/"})
}
