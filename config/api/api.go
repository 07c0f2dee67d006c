// Package api holds what all of Bindery's kinds share: how an object is named
// and how a fault in one is reported. The kinds themselves are in the packages
// below it, one for each API group.
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a typed Kubernetes object whose TypeMeta is filled in.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// Ref names an object.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefOf returns the name of o.
func RefOf(o Object) Ref {
	gvk := o.GetObjectKind().GroupVersionKind()
	return Ref{Group: gvk.Group, Kind: gvk.Kind, Namespace: o.GetNamespace(), Name: o.GetName()}
}

// String returns Kind/namespace/name, or Kind/name without a namespace.
func (r Ref) String() string {
	s := r.Kind
	for _, part := range []string{r.Namespace, r.Name} {
		if part != "" {
			s += "/" + part
		}
	}
	return s
}
