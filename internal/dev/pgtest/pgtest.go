//go:build postgres && unix

// Package pgtest runs a real PostgreSQL on loopback for a test. BATON_POSTGRES_BIN
// names the folder of its programs, as make test sets it.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// A Server is a cluster of a test's own.
type Server struct {
	t        testing.TB
	bin, dir string
	password string
	port     int
	user     *syscall.Credential
}

// Start makes and starts a cluster, which lasts as long as the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, bin: os.Getenv("BATON_POSTGRES_BIN"), password: rand.Text()}
	if s.bin == "" {
		t.Fatal("set BATON_POSTGRES_BIN to the folder of initdb and pg_ctl, or run make test-postgres")
	}
	var err error
	s.dir, err = os.MkdirTemp("", "baton-postgres-") //nolint:usetesting // another user must be able to reach it
	s.must(err)
	t.Cleanup(func() { s.must(os.RemoveAll(s.dir)) })
	s.must(os.WriteFile(filepath.Join(s.dir, "password"), []byte(s.password), 0o644))
	if os.Geteuid() == 0 {
		s.runAsNobody() // PostgreSQL refuses to run as root
	}
	s.port = s.freePort()

	s.run("initdb", "--username=baton", "--auth=scram-sha-256", "--pwfile=password",
		"--no-sync", "--no-locale", "--encoding=UTF8")
	s.Resume()
	t.Cleanup(s.Crash)
	return s
}

// runAsNobody gives the cluster's folder and its programs to the user nobody.
func (s *Server) runAsNobody() {
	nobody, err := user.Lookup("nobody")
	s.must(err)
	uid, err := strconv.Atoi(nobody.Uid)
	s.must(err)
	gid, err := strconv.Atoi(nobody.Gid)
	s.must(err)
	s.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	s.must(os.Chown(s.dir, uid, gid))
}

func (s *Server) freePort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	port := listener.Addr().(*net.TCPAddr).Port
	s.must(listener.Close())
	return port
}

// Crash stops the server with no checkpoint, so that it has to recover from its log.
func (s *Server) Crash() { s.run("pg_ctl", "stop", "--mode=immediate") }

// Resume starts the server, and waits until it answers.
func (s *Server) Resume() {
	s.run("pg_ctl", "start", "--wait", "--log=log", "-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k ''", s.port))
}

// Standby makes a standby that receives nothing more. The function that it returns crashes
// the server, and promotes the standby at the same address.
func (s *Server) Standby() (failOver func()) {
	s.run("pg_basebackup", "--dbname="+s.url("postgres"), "--pgdata=standby", "--checkpoint=fast", "--no-sync")
	s.must(os.WriteFile(filepath.Join(s.dir, "standby", "standby.signal"), nil, 0o644))
	return func() {
		s.Crash()
		s.must(os.RemoveAll(filepath.Join(s.dir, "data")))
		s.must(os.Rename(filepath.Join(s.dir, "standby"), filepath.Join(s.dir, "data")))
		s.Resume()
		s.run("pg_ctl", "promote", "--wait")
	}
}

// Dump backs up the database at a URL. The function that it returns restores that into
// a new database, and returns its URL.
func (s *Server) Dump(url string) (restore func() string) {
	file := rand.Text() + ".dump"
	s.run("pg_dump", "--format=custom", "--file="+file, url)
	return func() string {
		restored := s.Database()
		s.run("pg_restore", "--dbname="+restored, file)
		return restored
	}
}

// Database makes an empty database, and returns its URL.
func (s *Server) Database() string {
	ctx := context.Background()
	name := "test_" + strings.ToLower(rand.Text())
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	s.must(err)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name)
	s.must(err)
	s.must(conn.Close(ctx))
	return s.url(name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://baton:%s@127.0.0.1:%d/%s?sslmode=disable", s.password, s.port, database)
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PGDATA=" + filepath.Join(s.dir, "data"), "PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.user}
	if out, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		s.t.Fatalf("%s: %v\n%s%s", program, err, out, log)
	}
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
