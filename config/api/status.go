package api

import (
	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Status is what every controller reports, in the form that kstatus reads.
// +kubebuilder:object:generate=true
type Status struct {
	meta.ReconcileRequestStatus `json:",inline"`

	// ObservedGeneration is the last generation that succeeded or stalled.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready and, while they hold, Reconciling and Stalled.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
