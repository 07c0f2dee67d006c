package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/internal/catalog"
)

// reconcile joins the source with what the outputs hold. The entry environment
// follows the source. The Bindings of later ones stay, and with them whatever
// they use that the source has dropped.
func (r *runner) reconcile(source *claimed, s *stored) ([]catalog.Binding, []api.Object) {
	current, _ := catalog.New(source.platform)
	// New keeps the first object of each name, so the source's win.
	known, _ := catalog.New(append(slices.Clone(source.platform), s.platformObjects()...))
	keep := retention{current: current, known: known, stored: s, objects: map[api.Ref]api.Object{}}

	entry := map[catalog.ID]catalog.Binding{}
	for _, b := range source.bindings {
		entry[b.ID()] = b
	}
	var later []catalog.Binding
	for _, b := range s.bindings {
		fresh, claimed := entry[b.ID()]
		switch promotion, placed := known.PromotionOf(b.Organization, b.Owner.ProjectName); {
		case claimed && fresh.Environment == b.Environment && len(b.RolledBack) > 0 && b.RolledBack[0] == fresh.Digest():
			r.warnAt(b, "was rolled back, and stays so until its Claim changes")
			entry[b.ID()] = b.Binding
			r.keepNamed(&keep, b, source.origins[b.ID()].snapshot)
		case claimed && fresh.Environment == b.Environment:
			fresh.ReleaseState = cmp.Or(fresh.ReleaseState, b.ReleaseState)
			entry[b.ID()] = fresh
		case claimed && fresh.Component() == b.Component():
			later = append(later, b.Binding)
			r.keepNamed(&keep, b, source.origins[b.ID()].snapshot)
		case !claimed && placed && promotion.Entry() == b.Environment:
			// Its Claim is gone, and so it is pruned.
		default:
			later = append(later, b.Binding)
			keep.allOf(b.Binding)
			r.warnAt(b, "outlives its Claim, and stays as last committed with all that it uses; carry the removal forward with bindery promote --prune --to %s", b.Environment)
		}
	}
	bindings := make([]catalog.Binding, len(source.bindings))
	for i, b := range source.bindings {
		bindings[i] = entry[b.ID()]
	}
	return append(bindings, later...), keep.platform(source.platform)
}

// warnAt is silent after errors, when a Claim may be missing only because of them.
func (r *runner) warnAt(b storedBinding, format string, args ...any) {
	if r.problems.Err() == nil {
		r.problems = append(r.problems, b.located(api.Problem{Object: b.Ref(), Message: fmt.Sprintf(format, args...), Warning: true}))
	}
}

// keepNamed keeps what an older snapshot names and its Claim no longer does.
func (r *runner) keepNamed(keep *retention, b storedBinding, fresh catalog.Binding) {
	stillNamed := keep.known.NamedBy(fresh)
	for _, ref := range keep.known.NamedBy(b.Binding) {
		if !slices.Contains(stillNamed, ref) && keep.one(ref) {
			r.warnAt(b, "uses %s, which the source no longer defines; it stays as last committed until a newer Binding is promoted", ref)
		}
	}
	freshKeys := keep.known.Keys(fresh)
	for _, key := range keep.known.Keys(b.Binding) {
		if !slices.Contains(freshKeys, key) && keep.key(key) {
			r.warnAt(b, "uses the key %q, which %s no longer has; it stays as last committed until a newer Binding is promoted", key.Name, key.Object)
		}
	}
}

// retention gathers the committed objects that take the place of the source's.
type retention struct {
	// current holds the source's objects, and known those and the committed ones.
	current, known *catalog.Catalog
	stored         *stored
	objects        map[api.Ref]api.Object
}

func (k *retention) allOf(b catalog.Binding) {
	for _, ref := range k.known.Needs(b) {
		k.one(ref)
	}
	for _, key := range k.known.Keys(b) {
		k.key(key)
	}
}

// one reports whether it kept an object that the source has dropped.
func (k *retention) one(ref api.Ref) bool {
	committed := k.known.Defined(ref)
	if committed == nil || k.current.Defined(ref) != nil {
		return false
	}
	k.objects[ref] = committed
	return true
}

// key reports whether it kept a key that the source has dropped from an object
// which it still defines.
func (k *retention) key(key catalog.Key) bool {
	if k.current.Defined(key.Object) == nil || hasKey(k.current.Defined(key.Object), key.Name) {
		return false
	}
	i := slices.IndexFunc(k.stored.platform, func(o storedObject) bool { return api.RefOf(o.object) == key.Object && hasKey(o.object, key.Name) })
	if i < 0 {
		return false
	}
	if object := cmp.Or(k.objects[key.Object], k.current.Defined(key.Object)); !hasKey(object, key.Name) {
		k.objects[key.Object] = withKey(object, k.stored.platform[i].object, key.Name)
	}
	return true
}

func (k *retention) platform(source []api.Object) []api.Object {
	objects := slices.DeleteFunc(slices.Clone(source), func(o api.Object) bool { return k.objects[api.RefOf(o)] != nil })
	for _, o := range k.objects {
		objects = append(objects, o)
	}
	return objects
}

func hasKey(object api.Object, key string) bool {
	switch o := object.(type) {
	case *openchoreo.ConfigurationGroup:
		return slices.ContainsFunc(o.Spec.Configurations, func(c openchoreo.Configuration) bool { return c.Key == key })
	case *openchoreo.SecretReference:
		return slices.ContainsFunc(o.Spec.Data, func(d openchoreo.SecretData) bool { return d.SecretKey == key })
	}
	return false
}

// withKey returns a copy of object with one key of its committed version, and
// the keys sorted, since they are added in no fixed order.
func withKey(object, committed api.Object, key string) api.Object {
	if reference, ok := object.(*openchoreo.SecretReference); ok {
		merged, old := *reference, committed.(*openchoreo.SecretReference).Spec.Data
		merged.Spec.Data = append(slices.Clone(merged.Spec.Data), old[slices.IndexFunc(old, func(d openchoreo.SecretData) bool { return d.SecretKey == key })])
		slices.SortFunc(merged.Spec.Data, func(a, b openchoreo.SecretData) int { return cmp.Compare(a.SecretKey, b.SecretKey) })
		return &merged
	}
	merged, old := *object.(*openchoreo.ConfigurationGroup), committed.(*openchoreo.ConfigurationGroup).Spec
	merged.Spec.Configurations = append(slices.Clone(merged.Spec.Configurations),
		old.Configurations[slices.IndexFunc(old.Configurations, func(c openchoreo.Configuration) bool { return c.Key == key })])
	slices.SortFunc(merged.Spec.Configurations, func(a, b openchoreo.Configuration) int { return cmp.Compare(a.Key, b.Key) })
	for _, group := range old.EnvironmentGroups {
		if !slices.ContainsFunc(merged.Spec.EnvironmentGroups, func(g openchoreo.EnvironmentGroup) bool { return g.Name == group.Name }) {
			merged.Spec.EnvironmentGroups = append(slices.Clone(merged.Spec.EnvironmentGroups), group)
		}
	}
	return &merged
}

func (s *stored) platformObjects() []api.Object {
	var objects []api.Object
	seen := map[api.Ref]bool{}
	for _, o := range s.platform {
		if ref := api.RefOf(o.object); !seen[ref] {
			seen[ref], objects = true, append(objects, o.object)
		}
	}
	return objects
}
