package pipeline

import (
	"slices"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/renderers/binding"
	"github.com/bindery-dev/bindery/renderers/release"
)

// claimed is what a source says, bound to its entry environments.
type claimed struct {
	// platform holds the source's Classes, Environments and their like.
	platform []api.Object
	bindings []catalog.Binding
	origins  map[catalog.ID]origin
	// unreadable holds the faults of decoding, which others may only echo.
	unreadable api.Problems
}

type origin struct {
	binding.Bound
	snapshot catalog.Binding
}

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
		result := r.release(tree, source, s, bindings, platform)
		r.checkFilters(s, result)
		stage.count(len(bindings), "bindings")
		stage.count(result.objectCount(), "objects")
		plan, err = r.planRun(s, source, result)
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

// bind decodes the built objects of Bindery's kinds, and binds the Claims.
func (r *runner) bind(tree *built) *claimed {
	c := &claimed{origins: map[catalog.ID]origin{}}
	decoder := catalog.NewDecoder()
	var objects []api.Object
	var leaks api.Problems
	for _, node := range tree.objects {
		object, problems := decoder.Decode(node)
		for _, p := range problems {
			p.Line = 0 // a built object's lines are not those of its file
			c.unreadable = append(c.unreadable, p)
		}
		if object == nil {
			continue
		}
		for _, p := range r.guard.Check(node) {
			p.Object = api.RefOf(object)
			leaks = append(leaks, p)
		}
		if objects = append(objects, object); catalog.IsPlatform(object) {
			c.platform = append(c.platform, object)
		}
	}
	bound, problems := binding.Render(objects)
	for _, b := range bound {
		snapshot, _ := catalog.AsBinding(b.Binding)
		c.bindings, c.origins[snapshot.ID()] = append(c.bindings, snapshot), origin{b, snapshot}
	}
	r.problems = append(r.problems, tree.located(slices.Concat(c.unreadable, leaks, withoutEchoes(problems, c.unreadable)))...)
	return c
}

// release renders Bindings, and lays each problem where a user can mend it: at
// the source if that still says the same, or else at the file in the output.
func (r *runner) release(tree *built, source *claimed, s *stored, bindings []catalog.Binding, platform []api.Object) *rendered {
	result, problems := renderAll(bindings, platform, tree.secrets.keysOnly())
	byRef := map[api.Ref]catalog.Binding{}
	for _, b := range bindings {
		byRef[b.Ref()] = b
	}
	inOutput := s.byRef()
	for _, object := range source.platform {
		delete(inOutput, api.RefOf(object))
	}
	var inSource api.Problems
	for _, p := range problems {
		b, isBinding := byRef[p.Object]
		if from, ok := source.origins[b.ID()]; isBinding && ok && from.snapshot.Digest() == b.Digest() {
			inSource = append(inSource, from.Trace(p))
		} else if o, ok := inOutput[p.Object]; ok {
			r.problems = append(r.problems, o.located(p))
		} else {
			inSource = append(inSource, p)
		}
	}
	r.problems = append(r.problems, tree.located(withoutEchoes(inSource, source.unreadable))...)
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

func (s *stored) byRef() map[api.Ref]storedObject {
	objects := map[api.Ref]storedObject{}
	for _, o := range s.platform {
		objects[api.RefOf(o.object)] = o
	}
	for _, b := range s.bindings {
		objects[b.Ref()] = b.storedObject
	}
	return objects
}

// checkFilters catches a mistyped filter, which would send Bindings elsewhere or nowhere.
func (r *runner) checkFilters(s *stored, result *rendered) {
	environments, projects := map[string]bool{}, map[string]bool{}
	unrouted := map[[2]string]bool{}
	for _, b := range result.bindings {
		projects[b.Owner.ProjectName] = true
		for _, name := range result.environmentsOf(b) {
			environments[name] = true
		}
		if key := [2]string{b.Owner.ProjectName, b.Environment}; s.route(b) == nil && !unrouted[key] {
			unrouted[key] = true
			r.problems.Warnf(r.ref, "spec.outputs", "no output takes project %s in %s, so its Bindings are not committed; add one, or widen a filter", key[0], key[1])
		}
	}
	for i, o := range s.outputs {
		check := func(field string, filter []string, known map[string]bool) {
			for j, name := range filter {
				if len(known) > 0 && !known[name] {
					r.problems.Warnf(r.ref, catalog.At(catalog.At("spec.outputs", i)+"."+field, j), "%q matches nothing; the %s in use are: %s", name, field, catalog.List(known))
				}
			}
		}
		check("environments", o.Environments, environments)
		check("projects", o.Projects, projects)
	}
}

// environmentsOf returns where a Binding is, and where it may be promoted to.
func (r *rendered) environmentsOf(b catalog.Binding) []string {
	if promotion, ok := r.platform.PromotionOf(b.Organization, b.Owner.ProjectName); ok && slices.Contains(promotion.Environments(), b.Environment) {
		return promotion.Environments()
	}
	return []string{b.Environment}
}
