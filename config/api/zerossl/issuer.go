// Package zerossl holds the kinds of zerossl.cert-manager.io/v1alpha1: Issuer
// and ClusterIssuer, which get certificates through ZeroSSL's REST API, and
// Challenge, which tracks one order. A field without omitempty is required.
//
// +kubebuilder:object:generate=true
// +groupName=zerossl.cert-manager.io
// +versionName=v1alpha1
package zerossl

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bindery-dev/bindery/config/api"
)

// The API group and version of the kinds in this package.
const (
	Group      = "zerossl.cert-manager.io"
	APIVersion = Group + "/v1alpha1"
)

// Issuer signs the Certificates of its namespace.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Issuer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the account and its solvers.
	Spec IssuerSpec `json:"spec"`
	// Status says whether ZeroSSL accepts the API key.
	// +kubebuilder:default={"observedGeneration":-1}
	Status api.Status `json:"status,omitzero"`
}

// ClusterIssuer signs Certificates of any namespace.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery,scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterIssuer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the account and its solvers.
	Spec IssuerSpec `json:"spec"`
	// Status says whether ZeroSSL accepts the API key.
	// +kubebuilder:default={"observedGeneration":-1}
	Status api.Status `json:"status,omitzero"`
}

// IssuerSpec is a ZeroSSL account, and the means to prove control of names.
type IssuerSpec struct {
	// APIKeySecretRef holds the account's API key.
	APIKeySecretRef SecretKeySelector `json:"apiKeySecretRef"`
	// Server takes the place of https://api.zerossl.com.
	// +kubebuilder:validation:Pattern=`^https?://[^@?#]+$`
	Server string `json:"server,omitempty"`
	// ValidityDays is 90, the default, or 365. A Certificate's duration comes first.
	// +kubebuilder:validation:Enum=90;365
	ValidityDays int32 `json:"validityDays,omitempty"`
	// StrictDomains, if false, lets ZeroSSL add the www twin of a name. The default is true.
	StrictDomains *bool `json:"strictDomains,omitempty"`
	// Solvers publish the CNAME records that ZeroSSL asks for. A name gets the
	// one that lists it, else that with its longest zone, else one without a selector.
	Solvers []Solver `json:"solvers,omitempty"`
}

// SecretKeySelector names one key of a Secret in an Issuer's namespace, or
// for a ClusterIssuer in the cluster resource namespace, by default cert-manager.
type SecretKeySelector struct {
	// Name is the Secret's.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Key is the entry that holds the value.
	// +kubebuilder:validation:MinLength=1
	Key string `json:"key"`
}

// Solver proves control of some names.
type Solver struct {
	// Selector limits the solver to some names. Without one it is the default.
	Selector *Selector `json:"selector,omitempty"`
	// DNS01 says where the records go. They are CNAME records, despite the name.
	DNS01 *DNS01 `json:"dns01,omitempty"`
}

// Selector limits a solver to some names.
type Selector struct {
	// DNSNames match exactly.
	DNSNames []string `json:"dnsNames,omitempty"`
	// DNSZones match themselves and every name below them.
	DNSZones []string `json:"dnsZones,omitempty"`
}

// DNS01 names the DNS provider.
type DNS01 struct {
	// Route53 is the only provider.
	Route53 *Route53 `json:"route53,omitempty"`
}

// Route53 is Amazon Route 53.
type Route53 struct {
	// HostedZoneID defaults to the public zone that holds the name.
	HostedZoneID string `json:"hostedZoneID,omitempty"`
	// Region is the AWS SDK's region. The default is the environment's, then us-east-1.
	Region string `json:"region,omitempty"`
	// AccessKeyID and SecretAccessKeySecretRef go together. The default is the
	// SDK's own chain, which a controller lends only with --allow-controller-identity.
	AccessKeyID string `json:"accessKeyID,omitempty"`
	// SecretAccessKeySecretRef holds the secret of AccessKeyID.
	SecretAccessKeySecretRef *SecretKeySelector `json:"secretAccessKeySecretRef,omitempty"`
	// Role is the ARN of a role to assume.
	Role string `json:"role,omitempty"`
}
