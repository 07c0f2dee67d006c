package kustomize

import (
	"strings"

	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// hashSuffixes finds the Secrets whose name ends in their own hash. kustomize
// keeps no record of which names it changed, so the hash is taken again.
func hashSuffixes(objects []*yaml.RNode) map[string]bool {
	hashes := map[string]bool{}
	for _, object := range objects {
		name, suffix := splitSecretName(object)
		if suffix == "" {
			continue
		}
		original := object.Copy()
		if original.SetName(name) != nil {
			continue
		}
		if hash, err := new(hasher.Hasher).Hash(original); err == nil && hash == suffix {
			hashes[hash] = true
		}
	}
	return hashes
}

func secretNames(objects []*yaml.RNode, hashes map[string]bool) map[string]string {
	names := map[string]string{}
	for _, object := range objects {
		if name, suffix := splitSecretName(object); hashes[suffix] {
			names[name+"-"+suffix] = name
		}
	}
	return names
}

// splitSecretName cuts a Secret's name at its last dash.
func splitSecretName(object *yaml.RNode) (name, suffix string) {
	name = scalar(object.YNode(), "metadata", "name")
	i := strings.LastIndex(name, "-")
	if i < 0 || scalar(object.YNode(), "kind") != "Secret" {
		return name, ""
	}
	return name[:i], name[i+1:]
}
