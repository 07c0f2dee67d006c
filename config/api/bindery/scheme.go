package bindery

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AddToScheme registers the kinds of this package and their lists.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: Group, Version: "v1alpha1"}
	scheme.AddKnownTypes(version,
		&BindingOverride{}, &BindingOverrideList{},
		&Pipeline{}, &PipelineList{},
	)
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// BindingOverrideList is a list of BindingOverride objects.
// +kubebuilder:object:root=true
type BindingOverrideList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BindingOverride `json:"items"`
}

// PipelineList is a list of Pipeline objects.
// +kubebuilder:object:root=true
type PipelineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Pipeline `json:"items"`
}
