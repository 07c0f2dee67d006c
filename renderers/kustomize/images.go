package kustomize

import (
	"bytes"
	"fmt"
	"slices"

	flux "github.com/fluxcd/pkg/apis/kustomize"
	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/internal/locate"
)

// warnOfMissedWorkloads finds the images of kustomizations that would have
// changed a Workload, had kustomize seen its containers.
func (b *builder) warnOfMissedWorkloads(objects []*yaml.RNode, opts Options) {
	if slices.ContainsFunc(b.order, b.configuresWorkloads) {
		return
	}
	for _, l := range b.order {
		var index *locate.Index
		for i, image := range l.spec.Images {
			if slices.ContainsFunc(opts.Images, func(option flux.Image) bool { return option.Name == image.Name }) {
				continue
			}
			for _, object := range objects {
				if !wouldChange(image, object) {
					continue
				}
				if index == nil {
					index = locate.NewIndex(b.tree.source, b.tree.source, l.files())
				}
				ref := refOf(object.YNode())
				// A component acts on objects that it does not list.
				if file, _ := index.Find(ref, ""); file != "" || l.spec.Kind == types.ComponentKind {
					at := l.at(fmt.Sprintf("images[%d]", i))
					at.Warning = true
					b.reportAt(at, "kustomize does not change the image of %s; move this to the Pipeline's build.images, or patch the Workload", ref)
				}
			}
		}
	}
}

// configuresWorkloads reports whether a layer tells kustomize where a Workload's images are.
func (b *builder) configuresWorkloads(l *layer) bool {
	return slices.ContainsFunc(l.links, func(k link) bool {
		content := b.tree.overlay[k.name]
		return k.role == settingsRole && bytes.Contains(content, []byte("images:")) && bytes.Contains(content, []byte("Workload"))
	})
}

func wouldChange(image types.Image, object *yaml.RNode) bool {
	filter := imagetag.Filter{ImageTag: image, FsSlice: types.FsSlice{{Path: "image"}}}
	return slices.ContainsFunc(workloadContainers(object.YNode()), func(container *yaml.RNode) bool {
		changed := container.Copy()
		_, err := filter.Filter([]*yaml.RNode{changed})
		return err == nil && scalar(changed.YNode(), "image") != scalar(container.YNode(), "image")
	})
}
