//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestBuildPrintsWhatFluxPrints(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, source, kustomization, file, path string }{
		{"own", "testdata/fluxbuild", "flux-system", "cluster/sync.yaml", "cluster"},
		{"flux-home-ops", repository + "/../shared/data/flux-home-ops", "cluster-apps", "kubernetes/flux/cluster/ks.yaml", "kubernetes/apps"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := os.Stat(c.source); err != nil && c.name != "own" {
				t.Skip("the data is absent")
			}
			dir := t.TempDir() // flux writes into the tree as it builds
			check(t, os.CopyFS(dir, os.DirFS(c.source)))
			got := bindery(t, dir, "build", ".", "--kustomization", c.file, "--recursive").succeeded(t)

			flux := exec.CommandContext(t.Context(), program(t, "flux"), "build", "kustomization", c.kustomization, "--path", c.path,
				"--kustomization-file", c.file, "--dry-run", "--recursive", "--local-sources", "GitRepository/flux-system/flux-system=.")
			flux.Dir, flux.Stderr, flux.Env = dir, t.Output(), []string{"HOME=" + t.TempDir()}
			want, err := flux.Output()
			check(t, err)

			ours, theirs := strings.Split(got, "\n---\n"), strings.Split(string(want), "\n---\n")
			if len(ours) != len(theirs) || len(ours) < 5 {
				t.Fatalf("bindery prints %d documents, and flux %d", len(ours), len(theirs))
			}
			for i := range ours {
				if ours[i] != theirs[i] {
					t.Errorf("bindery:\n%s\nflux:\n%s", ours[i], theirs[i])
				}
			}
		})
	}
}
