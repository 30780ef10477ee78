package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/baton/baton/internal/exchange/upstream"
)

// Listen says where a server is reached.
type Listen struct {
	Address string
	// Metrics is the address of [Server.Metrics], if it is to be served.
	Metrics string
	// Cert and Key are the PEM files for TLS, if it is to be used.
	Cert, Key string
}

// Run serves until ctx ends, and then lets the requests in progress finish.
func (s *Server) Run(ctx context.Context, at Listen) error {
	var secure *tls.Config
	if at.Cert != "" || at.Key != "" {
		cert, err := tls.LoadX509KeyPair(at.Cert, at.Key)
		if err != nil {
			return fmt.Errorf("cannot load the certificate; check --tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	}
	// Other replicas rely on this one's journal, so that comes before anything says that it is up.
	if _, err := s.replica.Follow(ctx); err != nil {
		return err
	}
	defer s.keepFollowing(ctx)()
	failed := make(chan error, 2)
	if at.Metrics != "" {
		srv, err := s.start("serving metrics", at.Metrics, s.Metrics(), nil, failed)
		if err != nil {
			return err
		}
		defer func() { _ = srv.Close() }()
	}
	srv, err := s.start("serving", at.Address, s, secure, failed)
	if err != nil {
		return err
	}
	host, _, _ := net.SplitHostPort(at.Address)
	if secure == nil && !upstream.IsLoopback(host) {
		s.config.Log.Warn("tokens reach this address unencrypted; " +
			"use --tls-cert and --tls-key, or a proxy that ends TLS")
	}
	sweep := time.After(time.Minute)
	for {
		select {
		case err := <-failed:
			return errors.Join(err, srv.Close())
		case <-sweep:
			if err := s.hub.Sweep(ctx, time.Now()); err != nil {
				s.config.Log.Warn("expired replies and sign-ins were not deleted", "error", err)
			}
			sweep = time.After(time.Hour)
		case <-ctx.Done():
			s.config.Log.Info("stopping")
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
			defer cancel()
			return errors.Join(srv.Shutdown(grace), srv.Close())
		}
	}
}

// start logs message and serves h in the background. The error that ends it is sent to failed.
func (s *Server) start(
	message, address string, h http.Handler, secure *tls.Config, failed chan<- error,
) (*http.Server, error) {
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s; give another HOST:PORT: %w", address, err)
	}
	srv := &http.Server{
		Handler:           h,
		TLSConfig:         secure,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
	}
	scheme := "http"
	serve := srv.Serve
	if secure != nil {
		scheme = "https"
		serve = func(l net.Listener) error { return srv.ServeTLS(l, "", "") }
	}
	s.config.Log.Info(message, "url", scheme+"://"+l.Addr().String())
	go func() { failed <- serve(l) }()
	return srv, nil
}
