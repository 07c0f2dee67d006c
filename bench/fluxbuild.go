package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

// fluxBuild builds a real repository of 93 Kustomizations.
func fluxBuild(s setup, dir string) error {
	source := filepath.Join(s.data, "flux-home-ops")
	if _, err := os.Stat(source); err != nil {
		return errNoData
	}
	// flux writes into the tree as it builds.
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		return err
	}
	const root = "kubernetes/flux/cluster/ks.yaml"
	outputs, err := s.compare(dir,
		[]string{s.bindery, "build", ".", "--kustomization", root, "--recursive"},
		[]string{
			filepath.Join(s.tools, "flux"), "build", "kustomization", "cluster-apps", "-n", "flux-system", "--path", "./kubernetes/apps",
			"--kustomization-file", root, "--dry-run", "--recursive", "--local-sources", "GitRepository/flux-system/flux-system=.",
		})
	if err == nil && !bytes.Equal(outputs[0], outputs[1]) {
		return errors.New("the two print different objects, so their times do not compare")
	}
	return err
}
