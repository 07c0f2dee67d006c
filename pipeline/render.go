package pipeline

import (
	"slices"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/renderers/release"
)

// rendered is the state that the outputs are brought to.
type rendered struct {
	platform *catalog.Catalog
	bindings []catalog.Binding
	releases map[api.Ref]release.Release
}

func (r *runner) render(tree *built, s *stored) (plan []*change, err error) {
	err = r.stage("render", func(stage *Stage) error {
		if len(tree.objects) == 0 && !r.pipeline.Spec.AllowEmpty {
			r.problems.Warnf(r.ref, "spec.source", "the build has no objects, so nothing is changed or pruned; check the source and build.path, or set allowEmpty")
			stage.count(0, "bindings")
			return r.verdict()
		}
		source := r.bind(tree)
		bindings, platform := r.reconcile(source, s)
		if len(source.bindings) == 0 && len(bindings) < len(s.bindings) && !r.pipeline.Spec.AllowEmpty {
			r.add(api.Problems{{Object: r.ref, Field: "spec.source", Warning: true, Message: "the build has objects but no Claims, so the entry environment is emptied; if that is a mistake, check the source and build.path"}})
		}
		result := r.release(tree, source, s, bindings, platform)
		r.checkFilters(s, result)
		stage.count(len(bindings), "bindings")
		stage.count(result.objectCount(), "objects")
		plan, err = r.planRun(tree, s, source, result)
		if err != nil {
			return err
		}
		for _, c := range plan {
			c.trailers = append(c.trailers, sourceTrailers(tree.source.name, r.report.Revision)...)
		}
		return r.verdict()
	})
	return plan, err
}

// release renders Bindings, and lays each problem where a user can mend it: at
// the source if that still says the same, or else at the file in the output.
func (r *runner) release(tree *built, source *claimed, s *stored, bindings []catalog.Binding, platform []api.Object) *rendered {
	result, problems := renderAll(bindings, platform, tree.secrets.keysOnly())
	byRef := map[api.Ref]catalog.Binding{}
	for _, b := range bindings {
		byRef[b.Ref()] = b
	}
	committed := s.byRef()
	for _, object := range source.platform {
		delete(committed, api.RefOf(object))
	}
	var inSource, inOutputs api.Problems
	for _, p := range problems {
		b, isBinding := byRef[p.Object]
		if source.awaitsUnbound(b, p.Field) {
			continue
		}
		if from, ok := source.origins[b.ID()]; isBinding && ok && from.snapshot.Digest() == b.Digest() {
			inSource = append(inSource, from.Trace(p))
		} else if o, ok := committed[p.Object]; ok {
			inOutputs = append(inOutputs, o.located(p))
		} else {
			inSource = append(inSource, p)
		}
	}
	r.add(append(inOutputs, tree.located(withoutEchoes(inSource, source.unreadable))...))
	return result
}

func renderAll(bindings []catalog.Binding, platform, secrets []api.Object) (*rendered, api.Problems) {
	objects := slices.Concat(platform, secrets)
	for _, b := range bindings {
		objects = append(objects, b.Object())
	}
	releases, problems := release.Render(objects)
	result := &rendered{bindings: bindings, releases: make(map[api.Ref]release.Release, len(releases))}
	result.platform, _ = catalog.New(platform) // release.Render reports the same
	for _, one := range releases {
		result.releases[api.RefOf(one.Binding)] = one
	}
	return result, problems
}

func (r *rendered) objectCount() (n int) {
	namespaces := map[string]bool{}
	for _, one := range r.releases {
		n += len(one.Objects)
		namespaces[one.Namespace.GetName()] = true
	}
	return n + len(namespaces)
}

// environmentsOf returns where a Binding is, and where it may be promoted to.
func (r *rendered) environmentsOf(b catalog.Binding) []string {
	if promotion, ok := r.platform.PromotionOf(b.Organization, b.Owner.ProjectName); ok && slices.Contains(promotion.Environments(), b.Environment) {
		return promotion.Environments()
	}
	return []string{b.Environment}
}
