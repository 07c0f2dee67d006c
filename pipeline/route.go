package pipeline

import "github.com/bindery-dev/bindery/internal/catalog"

// route returns the first output that takes a Binding, or nil.
func (s *stored) route(b catalog.Binding) *output {
	for _, o := range s.outputs {
		if covers(o.Environments, []string{b.Environment}) && covers(o.Projects, []string{b.Owner.ProjectName}) {
			return o
		}
	}
	return nil
}

// firstFor returns the first output that takes anything of an environment, or nil.
func (s *stored) firstFor(environment string) *output {
	for _, o := range s.outputs {
		if covers(o.Environments, []string{environment}) {
			return o
		}
	}
	return nil
}

// checkFilters catches a mistyped filter, which would send Bindings elsewhere or nowhere.
func (r *runner) checkFilters(s *stored, result *rendered) {
	environments, projects := map[string]bool{}, map[string]bool{}
	unrouted := map[[2]string]bool{}
	for _, b := range result.bindings {
		projects[b.Owner.ProjectName] = true
		for _, name := range result.platform.EnvironmentsOf(b) {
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
