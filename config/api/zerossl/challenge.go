package zerossl

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bindery-dev/bindery/config/api"
)

const (
	// CertificateIDAnnotation shows a CertificateRequest's order. It is written and never obeyed.
	CertificateIDAnnotation = Group + "/certificate-id"
	// CleanupFinalizer holds a Challenge while it may have an open order or DNS records.
	CleanupFinalizer = Group + "/dns-cleanup"
)

// Challenge tracks the validation of one order, and removes its DNS records.
// The controller makes one for each approved CertificateRequest.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Order",type=string,JSONPath=`.spec.certificateID`,priority=1
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Challenge struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the order.
	Spec ChallengeSpec `json:"spec"`
	// Status says how far it is.
	// +kubebuilder:default={"observedGeneration":-1}
	Status ChallengeStatus `json:"status,omitzero"`
}

// ChallengeSpec is an order, and the records that prove control of its names.
type ChallengeSpec struct {
	// CertificateRequestRef names the request, in the same namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	CertificateRequestRef string `json:"certificateRequestRef"`
	// IssuerRef is the request's issuer, kept to clean up once the request is gone.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	IssuerRef IssuerReference `json:"issuerRef"`
	// Request is the request's CSR, in PEM. Only an order and records that were made from it are touched.
	// +kubebuilder:validation:MaxLength=65536
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	Request string `json:"request"`
	// CertificateID is ZeroSSL's name for the order, once it is placed.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_-]+$`
	CertificateID string `json:"certificateID,omitempty"`
	// ValidationMethod is DNS.
	// +kubebuilder:validation:Enum=DNS
	ValidationMethod string `json:"validationMethod"`
	// ValidationRecords are those that ZeroSSL asks for. They are listed before they are published.
	ValidationRecords []ValidationRecord `json:"validationRecords,omitempty"`
}

// IssuerReference names an Issuer in the same namespace, or a ClusterIssuer.
type IssuerReference struct {
	// Kind is Issuer or ClusterIssuer.
	// +kubebuilder:validation:Enum=Issuer;ClusterIssuer
	Kind string `json:"kind"`
	// Name is the issuer's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// ValidationRecord is a CNAME record that proves control of a name.
type ValidationRecord struct {
	// Domain is the certificate's name. It chooses the solver.
	Domain string `json:"domain"`
	// CNAMEName is the record's name.
	CNAMEName string `json:"cnameName"`
	// CNAMEValue is the record's target.
	CNAMEValue string `json:"cnameValue"`
}

// ChallengeStatus says how far validation is.
type ChallengeStatus struct {
	api.Status `json:",inline"`

	// Certificate is the leaf and its intermediates in PEM, once it is issued.
	Certificate string `json:"certificate,omitempty"`
	// Failure says why the order was given up, if it was.
	Failure string `json:"failure,omitempty"`
}
