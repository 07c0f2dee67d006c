package kustomize

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// run has kustomize build one layer. On success the objects are never nil.
func (b *builder) run(l *layer) (objects []*yaml.RNode, err error) {
	if err := b.writeEdited(); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			objects, err = nil, fmt.Errorf("kustomize cannot handle this input: %v", cause)
		}
	}()
	if b.customSchema {
		defer schema.own()()
	} else {
		defer schema.share(b.merges)()
	}

	options := &krusty.Options{
		Reorder:          krusty.ReorderOptionNone,
		LoadRestrictions: types.LoadRestrictionsNone,
		PluginConfig:     types.DisabledPluginConfig(),
	}
	if l.spec.SortOptions != nil {
		options.Reorder = krusty.ReorderOptionUnspecified // any other value logs a warning
	}
	built, err := krusty.MakeKustomizer(options).Run(mounted{b.tree}, mountedPath(l.dir))
	if err != nil {
		return nil, err
	}
	objects = make([]*yaml.RNode, 0, built.Size())
	for _, resource := range built.Resources() {
		objects = append(objects, &resource.RNode)
	}
	return objects, nil
}

// writeEdited puts the kustomizations and manifests that changed into the overlay.
func (b *builder) writeEdited() error {
	for _, l := range b.order {
		if !l.edited {
			continue
		}
		l.edited = false
		spec, err := b.withoutDeprecated(l)
		if err != nil {
			return err
		}
		if spec.MetaData == nil {
			spec.MetaData = &types.ObjectMeta{} // kustomize refuses a kustomization with no field
		}
		content, err := json.Marshal(spec)
		if err != nil {
			return err
		}
		b.tree.overlay[l.path()] = content
	}
	for _, m := range b.manifests {
		if !m.edited {
			continue
		}
		m.edited = false
		content, err := m.encode()
		if err != nil {
			return err
		}
		b.tree.overlay[m.file] = content
	}
	return nil
}
