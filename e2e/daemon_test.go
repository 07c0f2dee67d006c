//go:build e2e

package e2e

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// unusedPort returns a loopback port that was free a moment ago.
func unusedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startDaemon runs an installed server until the test ends, with none of the
// user's settings, and returns once readyURL answers 200.
func startDaemon(t *testing.T, readyURL, name string, args ...string) {
	t.Helper()
	startDaemonWith(t, nil, readyURL, name, args...)
}

// daemon is a running server.
type daemon struct {
	process *os.Process
	exited  chan struct{}
	log     string
}

// kill ends the server as a lost node would, with no chance to clean up.
func (d *daemon) kill(t *testing.T) {
	t.Helper()
	check(t, d.process.Kill())
	<-d.exited
}

// output returns what the server has printed so far.
func (d *daemon) output(t *testing.T) string {
	t.Helper()
	content, err := os.ReadFile(d.log)
	check(t, err)
	return string(content)
}

// startDaemonWith is startDaemon with more environment variables. With no
// readyURL it does not wait.
func startDaemonWith(t *testing.T, env []string, readyURL, name string, args ...string) *daemon {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	cmd := exec.CommandContext(t.Context(), program(t, name), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), output, output
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "AWS_EC2_METADATA_DISABLED=true"}, env...)
	check(t, cmd.Start())
	check(t, output.Close())
	exited := make(chan struct{})
	d := &daemon{cmd.Process, exited, output.Name()}
	go func() {
		_ = cmd.Wait() // It is killed when the test ends.
		close(exited)
	}()
	t.Cleanup(func() {
		<-exited
		if t.Failed() {
			t.Logf("%s said:\n%s", name, d.output(t))
		}
	})
	client, deadline := http.Client{Timeout: 10 * time.Second}, time.After(2*time.Minute)
	for readyURL != "" {
		if response, err := client.Get(readyURL); err == nil {
			check(t, response.Body.Close())
			if response.StatusCode == http.StatusOK {
				return d
			}
		}
		select {
		case <-exited:
			t.Fatalf("%s stopped: %v", name, cmd.ProcessState)
		case <-deadline:
			t.Fatalf("%s did not become ready", name)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return d
}
