package pipeline

import (
	"context"
	"errors"
	"maps"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/config/api/bindery"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/cluster"
	"github.com/bindery-dev/bindery/internal/manifest"
	"github.com/bindery-dev/bindery/renderers/kustomize"
)

// variables resolves substituteFrom: in what the tree itself builds, then in the cluster.
func (r *runner) variables(ctx context.Context, tree *built, opts kustomize.Options) (map[string]string, error) {
	postBuild := opts.PostBuild
	if postBuild == nil || len(postBuild.SubstituteFrom) == 0 {
		return nil, nil
	}
	opts.PostBuild = nil
	unsubstituted, err := kustomize.Build(ctx, tree.plain, opts)
	if err != nil {
		return nil, err
	}
	variables := map[string]string{}
	for i, ref := range postBuild.SubstituteFrom {
		values, err := r.valuesOf(ctx, ref, unsubstituted.Objects)
		switch absent := errors.Is(err, cluster.ErrNotFound) || errors.Is(err, cluster.ErrNoCluster); {
		case absent && !ref.Optional:
			r.errorf(catalog.At("spec.build.postBuild.substituteFrom", i), "the source does not define the %s %s/%s: %v", ref.Kind, r.ref.Namespace, ref.Name, err)
		case err != nil && !absent:
			return nil, err
		}
		maps.Copy(variables, values)
	}
	return variables, nil
}

func (r *runner) valuesOf(ctx context.Context, ref bindery.SubstituteReference, objects []*yaml.RNode) (map[string]string, error) {
	var candidates secretSet
	for _, object := range objects {
		if manifest.IsCore(object, ref.Kind) {
			candidates = append(candidates, object)
		}
	}
	found := candidates.find(r.ref.Namespace, ref.Name)
	if ref.Kind != "Secret" {
		if found != nil {
			return found.GetDataMap(), nil
		}
		values, err := r.cluster.ConfigMap(ctx, r.ref.Namespace, ref.Name)
		for _, value := range values {
			r.guard.Clear(value)
		}
		return values, err
	}
	var data map[string][]byte
	var err error
	if found != nil {
		data, _ = manifest.SecretData(found)
	} else {
		data, err = r.cluster.Secret(ctx, r.ref.Namespace, ref.Name)
	}
	values := map[string]string{}
	for key, value := range data {
		values[key] = string(value)
		r.guard.Secret(values[key])
	}
	return values, err
}
