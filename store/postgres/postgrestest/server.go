// Package postgrestest starts a throw-away PostgreSQL server on loopback, from
// the programs installed on this machine.
package postgrestest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Server is a running PostgreSQL. Its methods fail the test that started it.
type Server struct {
	// URL names an empty database and its superuser, password included. It has a
	// query, so add a parameter as "&name=value".
	URL string

	t        testing.TB
	programs string
	dir      string
	port     int
	process  *exec.Cmd
	exited   chan struct{}
}

// Start returns a server that ends with the test. If PostgreSQL is not installed
// it skips the test, or fails it when TIEOUT_TEST_ALL=1.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, programs: findPrograms(t), port: freePort(t)}
	// Not t.TempDir, whose parent is closed to the user that the server may run as.
	dir, err := os.MkdirTemp("", "postgrestest-")
	s.must(err)
	s.dir = dir
	t.Cleanup(func() {
		s.Stop()
		s.must(os.RemoveAll(dir))
	})
	password := rand.Text()
	s.URL = fmt.Sprintf("postgres://tieout:%s@127.0.0.1:%d/postgres?sslmode=disable", password, s.port)
	s.must(os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644))
	output, err := s.command("initdb", "--pgdata=data", "--username=tieout", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	s.Restart()
	return s
}

// Stop ends the server at once with no checkpoint, as a crash would. It does
// nothing if the server is stopped.
func (s *Server) Stop() {
	s.t.Helper()
	if s.process != nil {
		_ = s.process.Process.Signal(immediateShutdown) // it fails only if the server has gone
		<-s.exited
		s.process = nil
	}
}

// Restart stops the server if it is running, starts it on the same data and URL,
// and waits until it answers.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	s.must(err)
	defer log.Close()
	// The machine outlives the test, so what the kernel has been given is safe without fsync.
	process := s.command("postgres", "-D", "data", "-p", strconv.Itoa(s.port), "-c", "listen_addresses=127.0.0.1",
		"-c", "unix_socket_directories=", "-c", "fsync=off", "-c", "shared_buffers=32MB")
	process.Stderr = log
	s.must(process.Start())
	exited := make(chan struct{})
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	for deadline := time.After(time.Minute); run(s.URL, "") != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		s.t.Fatalf("PostgreSQL did not start:\n%s", output)
	}
}

// NewSchema creates an empty schema, and returns a URL that works in it.
func (s *Server) NewSchema(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, s.URL, "CREATE SCHEMA "+name)
	return s.URL + "&search_path=" + name
}

// Exec runs statements on a connection of their own, or fails the test.
func Exec(t testing.TB, url, statements string) {
	t.Helper()
	if err := run(url, statements); err != nil {
		t.Fatal(err)
	}
}

func run(url, statements string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	return err
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	s.t.Helper()
	command := exec.Command(filepath.Join(s.programs, program), args...)
	command.Dir = s.dir
	s.must(dropRoot(command))
	return command
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func findPrograms(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1])
	}
	const reason = "PostgreSQL is not installed: initdb is neither on the PATH nor under /usr/lib/postgresql"
	if os.Getenv("TIEOUT_TEST_ALL") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
	return ""
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
