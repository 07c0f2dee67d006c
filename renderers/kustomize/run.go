package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// run builds one layer, in parts if it can. On success the objects are never nil.
func (b *builder) run(l *layer) ([]*yaml.RNode, error) {
	if err := b.writeEdited(); err != nil {
		return nil, err
	}
	return b.runAsWritten(l)
}

// runAsWritten is run for a caller that has written all edits.
func (b *builder) runAsWritten(l *layer) ([]*yaml.RNode, error) {
	if b.customSchema {
		defer schema.own()()
	} else {
		if p := b.newPlan(l); p != nil {
			if objects, err := p.build(); !errors.Is(err, errEntangled) {
				return objects, err
			}
		}
		defer schema.share(b.merges)()
	}
	return runKustomize(mounted{b.tree}, mountedPath(l.dir), l.spec.SortOptions != nil)
}

// recoverInput turns a panic of kustomize into an error.
func recoverInput(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("kustomize cannot handle this input: %v", cause)
	}
}

// runKustomize builds dir, whose kustomization has sortOptions if sorted. The caller holds the schema.
func runKustomize(files filesys.FileSystem, dir string, sorted bool) (objects []*yaml.RNode, err error) {
	defer recoverInput(&err)
	options := &krusty.Options{
		Reorder:          krusty.ReorderOptionNone,
		LoadRestrictions: types.LoadRestrictionsNone,
		PluginConfig:     types.DisabledPluginConfig(),
	}
	if sorted {
		options.Reorder = krusty.ReorderOptionUnspecified // any other value logs a warning
	}
	built, err := krusty.MakeKustomizer(options).Run(files, dir)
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
