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
	// signInLife also bounds how long a grant outlives its withdrawal by the issuer.
	signInLife, attemptLife = 12 * time.Hour, 10 * time.Minute

	sessionCookie, attemptCookie = "baton_session", "baton_signin"
)

// cookie returns one of the server's. Over HTTPS its prefix keeps other hosts from setting it.
func (c *call) cookie(name, value string, life time.Duration) *http.Cookie {
	secure := c.r.TLS != nil || strings.HasPrefix(c.config.URL, "https:")
	if secure {
		name = "__Host-" + name
	}
	return &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

func (c *call) sent(name string) string {
	if cookie, err := c.r.Cookie(c.cookie(name, "", 0).Name); err == nil {
		return cookie.Value
	}
	return ""
}

func (c *call) forget(name string) { http.SetCookie(c.w, c.cookie(name, "", -time.Second)) }

// signedIn returns a handler that shows the sign-in form in place of serve, to a browser that is not.
func signedIn(serve func(context.Context, *call, hub.SignIn) error) func(context.Context, *call) error {
	return func(ctx context.Context, c *call) error {
		s, valid, err := c.hub.SignedIn(ctx, c.sent(sessionCookie), time.Now())
		if valid {
			return serve(ctx, c, s)
		}
		if next := c.r.URL.RequestURI(); err == nil && c.r.Method == http.MethodGet {
			c.door(http.StatusUnauthorized, next, "")
		} else if err == nil {
			c.door(http.StatusUnauthorized, "", "You are no longer signed in, so nothing was done.")
		}
		return err
	}
}

func (c *call) door(status int, next, problem string) {
	web.Door{OIDC: c.issuer != nil && c.issuer.ClientID != "", Next: next, Problem: problem}.Serve(c.w, c.r, status)
}

func showDoor(_ context.Context, c *call) error {
	c.door(http.StatusOK, "", "")
	return nil
}

// enter signs the browser in, and sends it on to next if that is a project's page.
func (c *call) enter(ctx context.Context, s hub.SignIn, next string) error {
	secret, err := c.hub.SignIn(ctx, s, time.Now().Add(signInLife))
	if err != nil {
		return err
	}
	if !strings.HasPrefix(next, "/projects/") || strings.Contains(next, "..") || strings.Contains(next, `\`) {
		next = "/"
	}
	c.caller = callerOf(s, "")
	http.SetCookie(c.w, c.cookie(sessionCookie, secret, signInLife))
	http.Redirect(c.w, c.r, next, http.StatusSeeOther)
	return nil
}

func signInWithToken(ctx context.Context, c *call) error {
	form, err := web.ReadForm(c.w, c.r)
	if err != nil {
		return invalid(err.Error())
	}
	t, valid, err := c.hub.Authenticate(ctx, strings.TrimSpace(form.Get("token")), time.Now())
	if valid {
		return c.enter(ctx, hub.SignIn{Token: t}, form.Get("next"))
	}
	if err == nil {
		c.door(http.StatusUnauthorized, form.Get("next"), "That token is unknown, revoked or expired. Ask the project’s admin for one.")
	}
	return err
}

func signOut(ctx context.Context, c *call) error {
	if err := c.hub.SignOut(ctx, c.sent(sessionCookie)); err != nil {
		return err
	}
	c.forget(sessionCookie)
	http.Redirect(c.w, c.r, "/signin", http.StatusSeeOther)
	return nil
}

var errNoIssuer = notFound("this server sends nobody to an OIDC issuer; sign in with a token")

// sendToIssuer starts the authorization code flow, with PKCE. The browser keeps what
// the way back needs, so that may lead to any replica.
func sendToIssuer(_ context.Context, c *call) error {
	if c.issuer == nil || c.issuer.ClientID == "" {
		return errNoIssuer
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {c.query("next")}}
	http.SetCookie(c.w, c.cookie(attemptCookie, attempt.Encode(), attemptLife))
	http.Redirect(c.w, c.r, c.issuer.flow.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
	return nil
}

func returnFromIssuer(ctx context.Context, c *call) error {
	if c.issuer == nil || c.issuer.ClientID == "" {
		return errNoIssuer
	}
	attempt, _ := url.ParseQuery(c.sent(attemptCookie)) // a damaged one matches no state
	if attempt.Get("state") == "" || attempt.Get("state") != c.query("state") {
		c.door(http.StatusUnauthorized, "", "That sign-in was not begun in this browser, or took too long. Try again.")
		return nil
	}
	c.forget(attemptCookie)
	s, err := c.issuer.redeem(ctx, c.r.URL.Query(), attempt)
	if err != nil {
		c.config.Log.Info("an OIDC sign-in failed", "error", err)
		c.door(http.StatusUnauthorized, attempt.Get("next"), "The issuer did not sign you in. Try again; the server’s log has the cause.")
		return nil
	}
	return c.enter(ctx, s, attempt.Get("next"))
}

// redeem exchanges the code of an issuer's answer for who signed in.
func (i *issuer) redeem(ctx context.Context, answer, attempt url.Values) (hub.SignIn, error) {
	if answer.Has("error") {
		return hub.SignIn{}, errors.New("the issuer answered " + answer.Get("error"))
	}
	tokens, err := i.flow.Exchange(oidc.ClientContext(ctx, i.client), answer.Get("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if err != nil {
		return hub.SignIn{}, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, who, err := i.verify(ctx, raw)
	if err == nil && (!slices.Contains(token.Audience, i.ClientID) || token.Nonce != attempt.Get("nonce")) {
		err = errors.New("the ID token is for another client, or another sign-in")
	}
	return who, err
}
