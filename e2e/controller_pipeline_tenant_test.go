//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The shard "open" has --allow-cross-namespace-refs, --allow-controller-keys and --no-source-platform.

func testPipelineAccount(t *testing.T, n pipelineTenant, b binderyController) {
	n.push("source", map[string]string{"secret.yaml": pipelineSecret})
	n.serveSource()
	n.define("interval: 1h, serviceAccountName: robot, " + pipelineFromFlux +
		"secrets: [{name: all, from: {secrets: {}}, store: {kubernetes: {namespace: account}}}], " + pipelineToGit)
	n.expect(status.InProgressStatus, `AccessDenied: read gitrepositories account/source: gitrepositories.source.toolkit.fluxcd.io "source" is forbidden: User "system:serviceaccount:account:robot"`)

	// The store is written as the account too, which may so far only read.
	n.apply(t, n.name, fmt.Sprintf(pipelineAccount, n.name, "robot"))
	n.expect(status.InProgressStatus, `kubernetes secret "account/database"`)
	n.expectNothingCommitted()
	n.kubectl(t, "", "create", "-n", n.name, "role", "store", "--resource=secrets", "--verb=get,list,create,update,patch")
	n.kubectl(t, "", "create", "-n", n.name, "rolebinding", "store", "--role=store", "--serviceaccount=account:robot")
	if counts := n.expect(status.CurrentStatus, "Applied").Status.Counts; counts.Secrets != 1 {
		t.Errorf("the counts are %+v", counts)
	}
	check(t, n.Get(t.Context(), client.ObjectKey{Namespace: n.name, Name: "database"}, &corev1.Secret{}))
	if want := `bindery_secret_writes_total{name="shop",namespace="account",store="kubernetes"} 1` + "\n"; !strings.Contains(pipelineMetrics(t, b), want) {
		t.Errorf("the metrics lack %s", want)
	}
}

func testPipelineLocalPaths(t *testing.T, n pipelineTenant) {
	n.serveSource()
	n.define(fmt.Sprintf("source: {dir: %q}, %s", t.TempDir(), pipelineToGit))
	n.expect(status.FailedStatus, "spec.source.dir: is a path on the controller's disk")
	n.define(pipelineFromFlux + fmt.Sprintf("outputs: [{git: {url: %q}}]", filepath.Join(n.gitRoot, n.name+"-output.git")))
	n.expect(status.FailedStatus, "spec.outputs[0].git.url: is a path on the controller's disk")
	n.expectNothingCommitted()
}

func testPipelineObjectElsewhere(_ *testing.T, n pipelineTenant) {
	n.push("source", map[string]string{"cart.yaml": strings.ReplaceAll(fmt.Sprintf(pipelineClaim, "1"), "{name: cart}", "{name: cart, namespace: neighbour}")})
	n.serveSource()
	n.define(pipelineFromFlux + pipelineToGit)
	n.expect(status.FailedStatus, "metadata.namespace: must be the Pipeline's")
	n.expectNothingCommitted()
}

func testPipelineAcrossNamespaces(t *testing.T, n pipelineTenant) {
	other := n.tenant(t, "lender", n.shard)
	other.serveSource()
	const spec = "source: {ref: {kind: GitRepository, name: source, namespace: lender}}, " + pipelineToGit
	n.define(spec)
	n.expect(status.FailedStatus, "--allow-cross-namespace-refs")
	n.shard = "open"
	n.define(spec)
	n.expect(status.InProgressStatus, "AccessDenied")
	n.expectNothingCommitted()
	n.apply(t, other.name, fmt.Sprintf(pipelineAccount, n.name, "default"))
	n.expect(status.CurrentStatus, "Applied")
	n.expect(status.CurrentStatus, other.release(map[string]string{"cart.yaml": fmt.Sprintf(pipelineClaim, "2")}))
}

func testPipelineControllerKeys(_ *testing.T, n pipelineTenant, recipient string) {
	n.push("source", n.sealedSecret(recipient))
	n.serveSource()
	n.define(pipelineFromFlux + pipelineToGit)
	n.expect(status.FailedStatus, "secret.yaml")
	n.expectNothingCommitted()
	n.shard = "open"
	n.define(pipelineFromFlux + pipelineToGit)
	n.expect(status.CurrentStatus, "Applied")
}

func testPipelineClusterPlatform(t *testing.T, n pipelineTenant) {
	const class = "apiVersion: openchoreo.dev/v1alpha1\nkind: ServiceClass\nmetadata: {name: default}\nspec: {deploymentTemplate: {minReadySeconds: %d}}\n"
	n.shard = "open"
	n.push("source", map[string]string{"class.yaml": fmt.Sprintf(class, 1)})
	n.serveSource()
	n.define("interval: 1h, " + pipelineFromFlux + "outputs: [{git: {OUTPUT}, manifests: true}]")
	n.expect(status.FailedStatus, "--no-source-platform")
	n.expectNothingCommitted()
	n.expect(status.CurrentStatus, n.release(map[string]string{"class.yaml": ""}))
	for _, seconds := range []int{17, 18} {
		n.apply(t, n.name, fmt.Sprintf(class, seconds))
		n.expectCommitted(fmt.Sprintf("minReadySeconds: %d", seconds))
	}
}
