package web

import (
	"net/http"
	"net/url"

	"github.com/baton/baton/internal/exchange/upstream"
)

// policy lets a page use only its own server's files: no inline script or style, no
// markup from strings, no frame around it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Admit sets the headers that every answer has. It refuses a request that is for another
// host or from another site's page, and reports whether it did not. own is the address of
// the server, if it has one besides this machine's loopback.
func Admit(w http.ResponseWriter, r *http.Request, own string) bool {
	for name, value := range map[string]string{
		"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store",
		"Referrer-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
	} {
		w.Header().Set(name, value)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	switch {
	case own != "http://"+r.Host && own != "https://"+r.Host && !upstream.IsLoopback((&url.URL{Host: r.Host}).Hostname()):
		// Another site's page can point its own name at this address.
		http.Error(w, "baton has no pages at this host name. Use the address that it printed; for baton serve, give the public one with --url.", http.StatusForbidden)
	case !OwnOrigin(r, own), !followsLink && site != "" && site != "none" && site != "same-origin":
		http.Error(w, "Pages of other origins may not use baton's.", http.StatusForbidden)
	default:
		return true
	}
	return false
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
