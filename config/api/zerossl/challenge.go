package zerossl

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bindery-dev/bindery/config/api"
)

// Challenge tracks the validation of one order, and removes its DNS records.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Challenge struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ChallengeSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status ChallengeStatus `json:"status,omitzero"`
}

// ChallengeSpec is an order, and the records that prove control of its names.
type ChallengeSpec struct {
	// CertificateRequestRef names the request, in the same namespace.
	CertificateRequestRef string `json:"certificateRequestRef"`
}

// ChallengeStatus says how far validation is.
type ChallengeStatus struct {
	api.Status `json:",inline"`
}
