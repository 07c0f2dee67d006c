package catalog

import (
	"slices"
	"strings"

	"github.com/bindery-dev/bindery/config/api"
)

// RenderedWithAnnotation lists, on a Release, the platform objects that it was
// rendered with and that something else would silently stand in for.
const RenderedWithAnnotation = "bindery.dev/rendered-with"

// RenderedWith returns that annotation's value for b, and what b looks up in vain.
func (c *Catalog) RenderedWith(b Binding) (value string, undefined []api.Ref) {
	var defined []string
	for _, ref := range c.Needs(b) {
		switch {
		case ref.Kind == "Project" || ref.Kind == "DeploymentPipeline" || ref.Kind == "BindingOverride":
		case c.Defined(ref) == nil:
			undefined = append(undefined, ref)
		default:
			defined = append(defined, ref.Kind+"/"+ref.Name)
		}
	}
	slices.Sort(defined)
	slices.SortFunc(undefined, func(a, b api.Ref) int { return strings.Compare(a.String(), b.String()) })
	return strings.Join(slices.Compact(defined), ","), slices.Compact(undefined)
}

// Vanished returns a problem if the Release was rendered with one of undefined.
func Vanished(release api.Object, undefined ...api.Ref) error {
	used := strings.Split(release.GetAnnotations()[RenderedWithAnnotation], ",")
	for _, ref := range undefined {
		if slices.Contains(used, ref.Kind+"/"+ref.Name) {
			return api.Invalidf("%s is gone, so what runs is left as it is; restore it, or go on without it: kubectl annotate -n %s releases.openchoreo.dev %s %s-",
				ref, release.GetNamespace(), release.GetName(), RenderedWithAnnotation)
		}
	}
	return nil
}
