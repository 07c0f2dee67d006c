package loop

import (
	"maps"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

const fluxPrefix = "kustomize.toolkit.fluxcd.io/"

// The labels that name the Kustomization which applied an object.
const (
	FluxNameLabel      = fluxPrefix + "name"
	FluxNamespaceLabel = fluxPrefix + "namespace"
)

// Inherited returns the labels for what is made from parent. They keep it in
// the parent's shard, and do not pass it off as Flux's.
func Inherited(parent client.Object) map[string]string {
	labels := maps.Clone(parent.GetLabels())
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, fluxPrefix) })
	return labels
}
