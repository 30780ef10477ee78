package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/hosting/hub"
)

// lines is a log that a test reads as it is written.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- strings.TrimSpace(string(p))
	return len(p), nil
}

func TestAServerOnTLSFinishesItsRequestsBeforeItStops(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback
	lender.Close()
	cert, file := lender.TLS.Certificates[0], filepath.Join(t.TempDir(), "cert.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(cert.PrivateKey))})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	log := make(lines, 16)
	f := newFixture(t, Config{Log: slog.New(slog.NewTextHandler(log, nil))})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error)
	go func() { ended <- f.Run(ctx, Listen{Address: "127.0.0.1:0", Cert: file, Key: file}) }()
	_, url, _ := strings.Cut(<-log, "url=")

	// The server asks for the body once it has admitted the request. It is stopped then.
	body, rest := io.Pipe()
	trace := &httptrace.ClientTrace{Got100Continue: func() {
		go func() {
			stop()
			f.has(<-log, "stopping")
			_, err := io.WriteString(rest, `{"kind":"note","text":"Just in time"}`)
			_ = rest.CloseWithError(err)
		}()
	}}
	req := must(http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), trace), "POST", url+shop+"/entries", body))
	req.Header = http.Header{"Authorization": {"Bearer " + f.tokens[hub.Agent]}, "Expect": {"100-continue"}}
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	res := must((&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ExpectContinueTimeout: time.Minute}).RoundTrip(req))
	_ = res.Body.Close()
	if err := <-ended; err != nil || res.StatusCode != 200 || res.TLS == nil {
		t.Fatalf("status %d, and the server ended with %v", res.StatusCode, err)
	}
	f.has(f.want(200, hub.Reader, "GET /entries", "").body, "Just in time")
}
