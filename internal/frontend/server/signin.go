package server

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/baton/baton/internal/frontend/web"
	"github.com/baton/baton/internal/hosting/hub"
)

const (
	callbackPath = "/signin/callback"
	// signInLife is how long a browser stays signed in. It is therefore also how long a role
	// may still work after the issuer has withdrawn it.
	signInLife = 12 * time.Hour
	// attemptLife is how long a browser may take to come back from the issuer.
	attemptLife = 10 * time.Minute

	sessionCookie = "baton_session"
	attemptCookie = "baton_signin"
)

// cookie returns a cookie of the server's. Over HTTPS, the prefix of its name keeps other hosts from setting it.
func (c *call) cookie(name, value string, life time.Duration) *http.Cookie {
	secure := c.r.TLS != nil || strings.HasPrefix(c.config.URL, "https:")
	if secure {
		name = "__Host-" + name
	}
	return &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     "/",
		MaxAge:   int(life.Seconds()),
		Secure:   secure,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	}
}

// cookieValue returns what the browser sent for a cookie, or "".
func (c *call) cookieValue(name string) string {
	cookie, err := c.r.Cookie(c.cookie(name, "", 0).Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (c *call) deleteCookie(name string) { http.SetCookie(c.w, c.cookie(name, "", -time.Second)) }

// cookieFor returns the name of a sign-in's cookie. A token is for one project, so each has its own,
// and a browser can be signed in to several.
func cookieFor(project string) string {
	if project == "" {
		return sessionCookie
	}
	return sessionCookie + "." + project
}

// sessionCookies returns the names of the browser's cookies that stand for a sign-in.
func (c *call) sessionCookies() (names []string) {
	const most = 100
	for _, cookie := range c.r.Cookies() {
		rest, isSession := strings.CutPrefix(cookie.Name, c.cookie(sessionCookie, "", 0).Name)
		if isSession && len(names) < most {
			names = append(names, sessionCookie+rest)
		}
	}
	return names
}

// signIns returns the valid sign-ins among those of some cookies.
func (c *call) signIns(ctx context.Context, cookies ...string) (list []hub.SignIn, _ error) {
	for _, name := range cookies {
		secret := c.cookieValue(name)
		if secret == "" {
			continue
		}
		s, valid, err := c.replica.SignedIn(ctx, secret, time.Now())
		if err != nil {
			return nil, err
		}
		if valid {
			list = append(list, s)
		}
	}
	return list, nil
}

// askToSignIn shows the form in place of the page that was asked for.
func (c *call) askToSignIn() {
	if c.r.Method == http.MethodGet {
		c.signInForm(http.StatusUnauthorized, c.r.URL.RequestURI(), "")
		return
	}
	c.signInForm(http.StatusUnauthorized, "", "You are signed out, so nothing was done.")
}

// endSessions ends the sign-ins of some cookies.
func (c *call) endSessions(ctx context.Context, cookies []string) error {
	for _, name := range cookies {
		if err := c.hub.SignOut(ctx, c.cookieValue(name)); err != nil {
			return err
		}
		c.deleteCookie(name)
	}
	return nil
}

// usesIssuer reports whether people can sign in to the pages through the OIDC issuer.
func (s *Server) usesIssuer() bool { return s.issuer != nil && s.issuer.ClientID != "" }

// signInForm shows the form. next is the path to go on to, and problem is why it is shown again.
func (c *call) signInForm(status int, next, problem string) {
	web.SignInForm{OIDC: c.usesIssuer(), Next: next, Problem: problem}.Serve(c.w, c.r, status)
}

func showSignIn(_ context.Context, c *call) error {
	c.signInForm(http.StatusOK, "", "")
	return nil
}

// startSession signs the browser in, and sends it on to next if that is a page which it may see.
func (c *call) startSession(ctx context.Context, s hub.SignIn, next string) error {
	secret, err := c.hub.SignIn(ctx, s, time.Now().Add(signInLife))
	if err != nil {
		return err
	}
	project := s.Token.Project.Name
	home, allowed := "/", projectsPath
	if project != "" {
		home, allowed = projectPath(project), projectPath(project)
	}
	if !strings.HasPrefix(next, allowed) || strings.Contains(next, "..") || strings.Contains(next, `\`) {
		next = home
	}
	c.caller = callerOf(s, "")
	http.SetCookie(c.w, c.cookie(cookieFor(project), secret, signInLife))
	http.Redirect(c.w, c.r, next, http.StatusSeeOther)
	return nil
}

func signInWithToken(ctx context.Context, c *call) error {
	form, err := web.ReadForm(c.w, c.r)
	if err != nil {
		return invalid(err.Error())
	}
	t, valid, err := c.replica.Authenticate(ctx, strings.TrimSpace(form.Get("token")), time.Now())
	if valid {
		return c.startSession(ctx, hub.SignIn{Token: t}, form.Get("next"))
	}
	if err != nil {
		return err
	}
	c.signInForm(http.StatusUnauthorized, form.Get("next"),
		"That token is unknown, revoked or expired. Ask the project’s admin for one.")
	return nil
}

func signOut(ctx context.Context, c *call) error {
	if err := c.endSessions(ctx, c.sessionCookies()); err != nil {
		return err
	}
	http.Redirect(c.w, c.r, "/signin", http.StatusSeeOther)
	return nil
}

var errNoIssuer = notFound("this server has no sign-in through an OIDC issuer; sign in with a token")

// sendToIssuer starts the authorization code flow, with PKCE. The browser keeps what
// the callback needs in a cookie, so any replica can handle the callback.
func sendToIssuer(_ context.Context, c *call) error {
	if !c.usesIssuer() {
		return errNoIssuer
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {c.query("next")}}
	http.SetCookie(c.w, c.cookie(attemptCookie, attempt.Encode(), attemptLife))
	target := c.issuer.flow.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier))
	http.Redirect(c.w, c.r, target, http.StatusSeeOther)
	return nil
}

func returnFromIssuer(ctx context.Context, c *call) error {
	if !c.usesIssuer() {
		return errNoIssuer
	}
	attempt, _ := url.ParseQuery(c.cookieValue(attemptCookie)) // a damaged one matches no state
	if attempt.Get("state") == "" || attempt.Get("state") != c.query("state") {
		c.signInForm(http.StatusUnauthorized, "",
			"That sign-in was not begun in this browser, or took too long. Try again.")
		return nil
	}
	c.deleteCookie(attemptCookie)
	s, err := c.issuer.redeem(ctx, c.r.URL.Query(), attempt)
	if err != nil {
		c.config.Log.Info("an OIDC sign-in failed", "error", err)
		c.signInForm(http.StatusUnauthorized, attempt.Get("next"),
			"The issuer did not sign you in. Try again; the server’s log has the cause.")
		return nil
	}
	// A project's token would be used before the account, so the latest sign-in must be the only one.
	if err := c.endSessions(ctx, c.sessionCookies()); err != nil {
		return err
	}
	return c.startSession(ctx, s, attempt.Get("next"))
}

// redeem exchanges the code of an issuer's answer for who signed in.
func (i *issuer) redeem(ctx context.Context, answer, attempt url.Values) (hub.SignIn, error) {
	if answer.Has("error") {
		return hub.SignIn{}, errors.New("the issuer answered " + answer.Get("error"))
	}
	verifier := oauth2.VerifierOption(attempt.Get("verifier"))
	tokens, err := i.flow.Exchange(oidc.ClientContext(ctx, i.client), answer.Get("code"), verifier)
	if err != nil {
		return hub.SignIn{}, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, who, err := i.verify(ctx, raw)
	if err != nil {
		return hub.SignIn{}, err
	}
	if !slices.Contains(token.Audience, i.ClientID) || token.Nonce != attempt.Get("nonce") {
		return hub.SignIn{}, errors.New("the ID token is for another client, or another sign-in")
	}
	return who, nil
}
