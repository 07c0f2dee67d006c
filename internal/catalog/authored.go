package catalog

import (
	"maps"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/bindery"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
)

// Authored returns a copy of one of Bindery's kinds, read from a cluster, as it
// is in Git: with its TypeMeta, and without its status or anything else that
// the cluster, kubectl or Flux added.
func Authored(o api.Object) api.Object {
	o = o.(runtime.Object).DeepCopyObject().(api.Object)
	value := reflect.ValueOf(o).Elem()
	if status := value.FieldByName("Status"); status.IsValid() {
		status.SetZero()
	}
	ref := api.Ref{Group: openchoreo.Group, Kind: value.Type().Name(), Namespace: o.GetNamespace(), Name: o.GetName()}
	if value.Type().PkgPath() == reflect.TypeFor[bindery.BindingOverride]().PkgPath() {
		ref.Group = bindery.Group
	}
	*o.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta) = metav1.ObjectMeta{
		Labels: authoredKeys(o.GetLabels()), Annotations: authoredKeys(o.GetAnnotations()),
	}
	identify(o, ref)
	return o
}

func authoredKeys(m map[string]string) map[string]string {
	maps.DeleteFunc(m, func(key, _ string) bool {
		switch key {
		case "kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace", "applyset.kubernetes.io/part-of", corev1.LastAppliedConfigAnnotation:
			return true
		}
		return strings.HasPrefix(key, "reconcile.fluxcd.io/")
	})
	return Merged(m)
}
