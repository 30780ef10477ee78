package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync/atomic"
)

// A Local serves one clone to whoever has opened a link that it gave out.
type Local struct {
	visit Visit
	// A browser sends a cookie to every port of a host, so also to a server that an agent
	// has started. It is therefore kept to a folder whose name such a server does not know.
	folder            string
	session, key, one string
	spent             atomic.Bool // one has been used
}

const localCookie = "baton_ui"

// NewLocal returns a Local whose secrets last as long as it does.
func NewLocal(v Visit) *Local {
	return &Local{visit: v, folder: "/" + strings.ToLower(rand.Text()[:10]) + "/", session: rand.Text(), key: rand.Text(), one: rand.Text()}
}

// Link returns the path that signs a browser in.
func (l *Local) Link() string { return l.folder + "?key=" + l.key }

// OneTimeLink returns one that works once, for a command line, which others can read.
// It does not give the folder away.
func (l *Local) OneTimeLink() string { return "/?key=" + l.one }

func (l *Local) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !Admit(w, r, "") || ServeAsset(w, r) {
		return
	}
	if key := r.URL.Query().Get("key"); r.Method == http.MethodGet && (same(key, l.key) || same(key, l.one) && !l.spent.Swap(true)) {
		http.SetCookie(w, &http.Cookie{Name: localCookie, Value: l.session, Path: l.folder, HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, l.folder, http.StatusSeeOther)
		return
	}
	name, inside := strings.CutPrefix(r.URL.Path, l.folder)
	if cookie, err := r.Cookie(localCookie); err != nil || !inside || !same(cookie.Value, l.session) {
		say(w, r, http.StatusUnauthorized, "Open the link that baton ui printed in its terminal. It is new each time that baton ui starts.", link{})
		return
	}
	l.visit.Serve(w, r, name)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
