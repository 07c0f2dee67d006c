package release

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/eso"
)

// secret returns the name that a secret has in the target namespace. An empty
// key stands for all of them.
func (u *unit) secret(name, key string, at catalog.Place) string {
	keys := map[string]bool{}
	need := func(definition api.Object) {
		if key != "" && !keys[key] {
			u.r.problems.Errorf(at.Object, at.Field+".key", "%s has no key %q; its keys are: %s", api.RefOf(definition), key, catalog.List(keys))
		}
	}
	if reference := u.r.platform.SecretReference(u.Binding, name); reference != nil {
		for _, data := range reference.Spec.Data {
			keys[data.SecretKey] = true
		}
		need(reference)
		spec := reference.Spec
		if spec.SecretName != "" {
			u.rotations = catalog.Merged(u.rotations, map[string]string{name: spec.Digest})
			return spec.SecretName
		}
		// A rotated secret gets a new name. Under the old one, the new pods
		// would start before the operator had fetched the new value.
		digest := spec.Digest[strings.Index(spec.Digest, ":")+1:]
		return u.fetch(u.subName(nonEmpty(name, digest[:min(len(digest), 8)])...), spec, at)
	}
	secret := catalog.Get[*corev1.Secret](u.r.platform, u.Organization, name)
	if secret == nil {
		u.r.problems.Warnf(at.Object, at.Field, "the source defines no Secret or SecretReference %q, so the Secret is expected in the target namespace", name)
		return name
	}
	for key := range secret.Data {
		keys[key] = true
	}
	need(secret)
	u.r.problems.Warnf(at.Object, at.Field, "no secrets entry of the Pipeline delivers the Secret %q to %s, so it is expected in the target namespace", name, u.Environment)
	return name
}

// vaultKey returns the name of the Secret that holds a group's stored values.
func (u *unit) vaultKey(ref openchoreo.KeyRef, remote string, at catalog.Place) string {
	return u.fetch(u.subName(ref.Name, "group"), openchoreo.SecretReferenceSpec{
		Data: []openchoreo.SecretData{{SecretKey: ref.Key, RemoteRef: openchoreo.RemoteRef{Key: remote}}},
	}, at)
}

// fetch adds keys to the ExternalSecret of that name, and returns the name.
func (u *unit) fetch(name string, reference openchoreo.SecretReferenceSpec, at catalog.Place) string {
	store := cmp.Or(reference.SecretStoreRef, u.dataPlane.Spec.SecretStoreRef)
	if store == nil {
		u.r.problems.Errorf(at.Object, at.Field, "needs a secret store; set spec.secretStoreRef in %s", api.RefOf(u.dataPlane))
		return name
	}
	data := slices.Concat(u.external[name].Data, reference.Data)
	slices.SortStableFunc(data, func(a, b openchoreo.SecretData) int { return cmp.Compare(a.SecretKey, b.SecretKey) })
	reference.Data = slices.Compact(data)
	u.external = catalog.Merged(u.external, map[string]eso.Spec{name: eso.NewSpec(name, store.Name, reference)})
	return name
}

func (u *unit) externalSecrets() {
	for _, name := range slices.Sorted(maps.Keys(u.external)) {
		u.add(eso.APIVersion, eso.Kind, name, new(u.external[name]))
	}
}

func (p *podBuilder) pullSecrets() {
	for i, name := range p.dataPlane.Spec.ImagePullSecretRefs {
		at := catalog.Place{Object: api.RefOf(p.dataPlane), Field: catalog.At("spec.imagePullSecretRefs", i)}
		if ref := (corev1.LocalObjectReference{Name: p.secret(name, "", at)}); !slices.Contains(p.spec.ImagePullSecrets, ref) {
			p.spec.ImagePullSecrets = append(p.spec.ImagePullSecrets, ref)
		}
	}
}
