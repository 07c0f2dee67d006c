//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestHealthGate(t *testing.T) {
	t.Parallel()
	server := startAPIServer(t)
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(repository+"/testdata/shop")))
	check(t, os.Remove(filepath.Join(dir, "source/cart.yaml")))
	check(t, os.Remove(filepath.Join(dir, "source/web.yaml")))
	check(t, exec.CommandContext(t.Context(), "git", "init", "-q", "--bare", filepath.Join(dir, "deploy.git")).Run())

	// With no current context, only --context can reach the server.
	kubeconfig, err := clientcmd.Load(server.KubeConfig)
	check(t, err)
	kubeconfig.Contexts["dev"], kubeconfig.CurrentContext = kubeconfig.Contexts[kubeconfig.CurrentContext], ""
	check(t, clientcmd.WriteToFile(*kubeconfig, filepath.Join(dir, "kubeconfig")))

	const (
		promote = "promote cache --from development --to staging --require-healthy"
		status  = "status"
	)
	expect := func(command string, exit int, text string) {
		t.Helper()
		r := bindery(t, dir, strings.Fields(command+" --kubeconfig kubeconfig --context development=dev")...)
		if r.status != exit || !strings.Contains(r.stdout+r.stderr, text) {
			t.Fatalf("%s exited with %d, want %d and %q:\n%s%s", command, r.status, exit, text, r.stdout, r.stderr)
		}
	}
	var deployment appsv1.Deployment
	apply := func() {
		t.Helper()
		for _, object := range render(t, dir, "source", "--env", "development") {
			check(t, server.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("e2e")))
			if object.GetKind() == "Deployment" {
				check(t, server.Get(t.Context(), client.ObjectKeyFromObject(object), &deployment))
			}
		}
	}
	// No controller runs, so the test reports the rollout, with one new pod among the pods.
	rollOut := func(pods int32, reason string) {
		t.Helper()
		deployment.Status = appsv1.DeploymentStatus{
			ObservedGeneration: deployment.Generation, Replicas: pods, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
			Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: reason},
			},
		}
		check(t, server.Status().Update(t.Context(), &deployment))
	}

	bindery(t, dir, "run").succeeded(t)
	expect(promote, 3, "not found")
	apply()
	expect(promote, 3, "Replicas: 0/1")
	rollOut(1, "NewReplicaSetAvailable")
	expect(status, 0, "✓ development")

	claim := filepath.Join(dir, "source/cache.yaml")
	content, err := os.ReadFile(claim)
	check(t, err)
	check(t, os.WriteFile(claim, []byte(strings.Replace(string(content), "cache:1.0", "cache:1.1", 1)), 0o600))
	bindery(t, dir, "run").succeeded(t)
	expect(promote+" --force", 3, "is at version")
	apply()
	expect(promote, 3, "has not yet reported on generation 2")
	rollOut(2, "ReplicaSetUpdated")
	expect(promote, 3, "Pending termination")
	expect(status+" --wait --timeout 1s", 3, "timed out")

	rollOut(1, "NewReplicaSetAvailable")
	expect(status+" --wait", 0, "development → staging")
	expect(promote, 0, "committed")
	// Staging has the Binding now, and no context, so it is not read.
	expect(status, 0, "staging → production")
}
