//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"
)

// pushTrap is a proxy to Gitea that can leave a push without an answer.
type pushTrap struct {
	url string
	// next takes whether the next push is to land before it is left hanging.
	next   chan bool
	caught chan struct{}
}

func newPushTrap(t *testing.T, g giteaServer) pushTrap {
	t.Helper()
	target, err := url.Parse(g.url)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = g.client.Transport
	trap := pushTrap{next: make(chan bool, 1), caught: make(chan struct{}, 1)}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/git-receive-pack") || len(trap.next) == 0 {
			proxy.ServeHTTP(w, r)
			return
		}
		if lands := <-trap.next; lands {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		} else {
			_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a closed connection
		}
		trap.caught <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	trap.url = server.URL
	return trap
}

func (b binderyController) isReady(t *testing.T) bool {
	t.Helper()
	response, err := (&http.Client{Timeout: 30 * time.Second}).Get("http://" + b.healthAddr + "/readyz")
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode == http.StatusOK
}

// killLeaders kills one leader before its push lands, and the next just after.
func killLeaders(t *testing.T, o tenant, leader binderyController) {
	trap := newPushTrap(t, o.gitea)
	o.install(t, o.shipped(t, "samples", "      url: https://git.example.com/shop/deploy.git", "      url: "+trap.url+"/acme/shop-deploy.git"))
	o.release(t, map[string]string{"cart.yaml": claim("store", "cart", "1.0")})
	o.prompt(t, "gitrepository/deploy")
	o.awaitRunning(t, "1.0")
	first := o.makeAvailable(t, o.runsIn, "cart")

	for _, step := range []struct {
		version string
		lands   bool
	}{{"2.0", false}, {"3.0", true}} {
		standby := o.startBindery(t, nil)
		before := gitIn(t, o.clone(t, "deploy"), "rev-parse", "HEAD")
		trap.next <- step.lands
		revision := o.push(t, map[string]string{"cart.yaml": claim("store", "cart", step.version)})
		o.prompt(t, "gitrepository/source")
		select {
		case <-trap.caught:
		case <-time.After(90 * time.Second):
			t.Fatal("the leader did not push")
		}
		if passes := standby.passes(t, "pipeline"); passes > 0 {
			t.Errorf("the standby has reconciled %v times beside the leader", passes)
		}
		if !leader.isReady(t) || standby.isReady(t) {
			t.Error("the Service must lead to the leader alone, which has the artifacts")
		}
		leader.kill(t)
		leader = standby

		o.awaitField(t, "pipeline/"+o.name, ".status.lastAppliedRevision", revision)
		output := o.clone(t, "deploy")
		if added := gitIn(t, output, "log", "--format=%(trailers:key=Bindery-Source-Revision,valueonly)", before+".."); strings.TrimSpace(added) != revision {
			t.Errorf("want one commit, for %s; got commits for:\n%s", revision, added)
		}
		o.awaitField(t, "pipeline/"+o.name, ".status.outputs[0].commit", gitIn(t, output, "rev-parse", "HEAD"))
	}
	o.prompt(t, "gitrepository/deploy")
	o.awaitRunning(t, "3.0")
	if last := o.makeAvailable(t, o.runsIn, "cart"); last.UID != first.UID {
		t.Error("the Deployment was made again")
	}
	if releases := o.kubectl(t, "", "get", "-n", o.name, "releases", "-o", "name"); strings.Count(releases, "\n") != 1 {
		t.Errorf("want one Release, got:\n%s", releases)
	}
}
