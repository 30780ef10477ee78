package web

import (
	"net/http"
	"net/url"

	"github.com/baton/baton/internal/exchange/upstream"
)

// policy lets a page use only its own server's files: no inline script or style, no
// markup from strings, no frame around it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// Protect sets the security headers of a page.
func Protect(w http.ResponseWriter) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
}

// Admit sets the security headers, and reports whether the request may go on. It refuses one
// that is for another host or from another site's page. own is the server's public address,
// or "" if it has only this machine's loopback.
func Admit(w http.ResponseWriter, r *http.Request, own string) bool {
	Protect(w)
	if !isOwnHost(r, own) {
		http.Error(w, "baton has no pages at this host name. Use the address that it printed; "+
			"for baton serve, give the public one with --url.", http.StatusForbidden)
		return false
	}
	if !OwnOrigin(r, own) || isCrossSiteFetch(r) {
		http.Error(w, "Pages of other origins may not use baton's.", http.StatusForbidden)
		return false
	}
	return true
}

// isOwnHost reports whether a request is for own or for loopback. Any other name may be another
// site's, which has pointed it at this address through DNS.
func isOwnHost(r *http.Request, own string) bool {
	hostname := (&url.URL{Host: r.Host}).Hostname()
	return own == "http://"+r.Host || own == "https://"+r.Host || upstream.IsLoopback(hostname)
}

// isCrossSiteFetch reports whether another origin's page made the request, other than by a link.
func isCrossSiteFetch(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if site == "" || site == "none" || site == "same-origin" {
		return false
	}
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return !followsLink
}

// OwnOrigin reports whether a request names no origin, or own, or the address on this
// machine that it was sent to. Any other Host does not count: a page can choose it, through DNS.
func OwnOrigin(r *http.Request, own string) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || origin == own {
		return true
	}
	u, err := url.Parse(origin)
	return err == nil && u.Host == r.Host && upstream.IsLoopback(u.Hostname())
}
