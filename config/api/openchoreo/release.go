package openchoreo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bindery-dev/bindery/config/api"
)

// Release holds the Kubernetes objects that a Binding becomes. The controller
// makes it and applies it; it is never committed.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Project",type=string,JSONPath=`.spec.owner.projectName`
// +kubebuilder:printcolumn:name="Environment",type=string,JSONPath=`.spec.environmentName`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Release struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ReleaseSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status ReleaseStatus `json:"status,omitzero"`
}

// ReleaseSpec says what to apply, and where.
type ReleaseSpec struct {
	Owner Owner `json:"owner"`
	// EnvironmentName leads to the DataPlane, and so to the cluster.
	EnvironmentName string `json:"environmentName"`
	// Resources are applied in this order.
	Resources []ReleaseResource `json:"resources,omitempty"`
}

// ReleaseResource is one object of a Release.
type ReleaseResource struct {
	// ID is unique in the Release.
	ID string `json:"id"`
	// Object is the whole Kubernetes object.
	// +kubebuilder:pruning:PreserveUnknownFields
	Object runtime.RawExtension `json:"object"`
}

// ReleaseStatus says what has been applied, and how it fares.
type ReleaseStatus struct {
	api.Status `json:",inline"`
}
