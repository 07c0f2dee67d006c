package pipeline

import (
	"reflect"
	"strings"

	"github.com/bindery-dev/bindery/internal/follow"
)

// roots returns the Flux Kustomizations that say how to build, or else the Pipeline.
func (r *runner) roots(tree *built) (roots []*follow.Kustomization, err error) {
	build := r.pipeline.Spec.Build.Build
	switch {
	case tree.kustomizationFile != "" && tree.source.kustomization != nil:
		return nil, r.invalid("spec.source.ref", "names a Kustomization, so none can be read from a file")
	case tree.kustomizationFile != "":
		found, problems := follow.ReadFile(tree.kustomizationFile)
		if roots, r.problems = found, append(r.problems, problems...); problems.Err() != nil {
			return nil, errInput
		}
	case tree.source.kustomization != nil:
		root, err := follow.FromCluster(tree.source.kustomization)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	default:
		return []*follow.Kustomization{{Ref: r.ref, Build: build}}, nil
	}
	for field, value := range reflect.ValueOf(build).Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !value.IsZero() {
			err = r.invalid("spec.build."+name, "%s says how to build; set this there, and remove it here", roots[0].Ref)
		}
	}
	return roots, err
}
