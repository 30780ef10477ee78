package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
)

// A Local serves one clone to whoever has opened a link that it gave out.
type Local struct {
	// First is the page that a link leads to, if that is not Now.
	First string

	visit Visit
	// A browser sends a cookie to every port of a host, so also to a server that an agent
	// has started. It is therefore kept to a folder whose name such a server does not know.
	folder      string
	session     string // the cookie's value
	key         string // in [Local.Link]
	oneTimeKey  string // in [Local.OneTimeLink]
	oneTimeUsed atomic.Bool
	others      sync.Map // the visit of each project that has been listed, by its id
}

const localCookie = "baton_ui"

// NewLocal returns a Local whose secrets last as long as it does.
func NewLocal(v Visit) *Local {
	l := &Local{
		visit:      v,
		folder:     "/" + strings.ToLower(rand.Text()[:10]) + "/",
		session:    rand.Text(),
		key:        rand.Text(),
		oneTimeKey: rand.Text(),
	}
	l.visit.local = l
	return l
}

// Link returns the path that signs a browser in.
func (l *Local) Link() string { return l.folder + "?key=" + l.key }

// OneTimeLink returns a path that signs a browser in only once, and does not reveal the folder.
// It is for the browser's command line, which other processes can read.
func (l *Local) OneTimeLink() string { return "/?key=" + l.oneTimeKey }

func (l *Local) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !Admit(w, r, "") || ServeAsset(w, r) {
		return
	}
	if r.Method == http.MethodGet && l.useKey(r.URL.Query().Get("key")) {
		http.SetCookie(w, &http.Cookie{
			Name:     localCookie,
			Value:    l.session,
			Path:     l.folder,
			HttpOnly: true,
			SameSite: http.SameSiteLaxMode,
		})
		http.Redirect(w, r, l.folder+l.First, http.StatusSeeOther)
		return
	}
	if r.URL.Path+"/" == l.folder { // the cookie is not sent without the slash
		http.Redirect(w, r, l.folder, http.StatusSeeOther)
		return
	}
	name, inside := strings.CutPrefix(r.URL.Path, l.folder)
	cookie, err := r.Cookie(localCookie)
	if err != nil || !inside || !same(cookie.Value, l.session) {
		const message = "Open the link that baton ui printed in its terminal. It is new each time that baton ui starts."
		writeMessage(w, r, http.StatusUnauthorized, message, link{})
		return
	}
	visit, name := l.visitFor(name)
	visit.Serve(w, r, name)
}

// useKey reports whether key signs a browser in. It uses up the one-time key.
func (l *Local) useKey(key string) bool {
	if same(key, l.key) {
		return true
	}
	return same(key, l.oneTimeKey) && l.oneTimeUsed.CompareAndSwap(false, true)
}

// same compares secrets in constant time.
func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
