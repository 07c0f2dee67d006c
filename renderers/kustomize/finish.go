package kustomize

import (
	"errors"
	"maps"
	"slices"

	flux "github.com/fluxcd/pkg/apis/kustomize"
	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/config/api/bindery"
)

// setWorkloadImages applies the build's images, as merged into the top
// kustomization, to Workloads. Their containers are a map, which kustomize misses.
func (b *builder) setWorkloadImages(objects []*yaml.RNode, top *layer, opts Options) {
	for _, image := range top.spec.Images {
		if !slices.ContainsFunc(opts.Images, func(option flux.Image) bool { return option.Name == image.Name }) {
			continue
		}
		filter := imagetag.Filter{ImageTag: image, FsSlice: types.FsSlice{{Path: "image"}}}
		for _, object := range objects {
			if _, err := filter.Filter(workloadContainers(object.YNode())); err != nil {
				b.problems.Errorf(refOf(object.YNode()), "spec.containers", "%s", innermost(err.Error()))
			}
		}
	}
}

// workloadContainers returns the containers that have an image, if node is a Workload.
func workloadContainers(node *yaml.Node) (found []*yaml.RNode) {
	containers := lookup(node, "spec", "containers")
	if ref := refOf(node); ref.Group != "openchoreo.dev" || ref.Kind != "Workload" ||
		containers == nil || containers.Kind != yaml.MappingNode {
		return nil
	}
	for _, container := range containers.Content {
		if scalar(container, "image") != "" {
			found = append(found, yaml.NewRNode(container))
		}
	}
	return found
}

// setCommonMetadata labels and annotates the objects themselves, and not their
// templates or selectors.
func (b *builder) setCommonMetadata(objects []*yaml.RNode, common *bindery.CommonMetadata) {
	if common == nil {
		return
	}
	for i, object := range objects {
		object = object.Copy() // the Draft keeps the original
		objects[i] = object
		err := errors.Join(
			mergeMetadata(object, "labels", common.Labels),
			mergeMetadata(object, "annotations", common.Annotations),
		)
		if err != nil {
			b.problems.Errorf(refOf(object.YNode()), "metadata", "labels and annotations must be mappings to take commonMetadata")
		}
	}
}

func mergeMetadata(object *yaml.RNode, field string, pairs map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if existing := lookup(object.YNode(), "metadata", field); existing != nil && existing.Tag == yaml.NodeTagNull {
			*existing = yaml.Node{Kind: yaml.MappingNode}
		}
		err := object.PipeE(
			yaml.LookupCreate(yaml.MappingNode, "metadata", field),
			yaml.MapEntrySetter{Key: yaml.NewStringRNode(key), Value: yaml.NewStringRNode(pairs[key])},
		)
		if err != nil {
			return err
		}
	}
	return nil
}
