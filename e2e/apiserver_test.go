//go:build e2e

package e2e

import (
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// apiServer is a kube-apiserver with its etcd. No pod runs, and nothing
// collects garbage.
type apiServer struct {
	client.Client
	// Config and KubeConfig log in as an administrator.
	Config     *rest.Config
	KubeConfig []byte
}

// startAPIServer serves the CRDs in the given files and folders.
func startAPIServer(t *testing.T, crds ...string) *apiServer {
	t.Helper()
	env := &envtest.Environment{
		// Explicit, so that no variable can point the tests at the user's cluster.
		UseExistingCluster: new(false),
		ControlPlane: envtest.ControlPlane{
			APIServer: &envtest.APIServer{Path: program(t, "kube-apiserver")},
			Etcd:      &envtest.Etcd{Path: program(t, "etcd")},
		},
		ControlPlaneStartTimeout: 2 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
		CRDInstallOptions:        envtest.CRDInstallOptions{Paths: crds, MaxTime: time.Minute},
		ErrorIfCRDPathMissing:    true,
	}
	env.ControlPlane.APIServer.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	// A start that fails halfway leaves servers running too.
	t.Cleanup(func() {
		if err := env.Stop(); err != nil {
			t.Errorf("stopping the API server: %v", err)
		}
	})
	config, err := env.Start()
	check(t, err)
	c, err := client.New(config, client.Options{})
	check(t, err)
	return &apiServer{Client: c, Config: config, KubeConfig: env.KubeConfig}
}

// manifestCRDs define the kinds that Bindery renders and Kubernetes lacks.
func manifestCRDs(t *testing.T) []string {
	t.Helper()
	return []string{
		moduleFile(t, "sigs.k8s.io/gateway-api@v1.6.3", "config/crd/standard"),
		moduleFile(t, "github.com/envoyproxy/gateway@v1.9.1", "charts/gateway-helm/charts/crds/crds/generated"),
		moduleFile(t, "github.com/external-secrets/external-secrets@v1.3.2", "config/crds/bases/external-secrets.io_externalsecrets.yaml"),
	}
}
