package openchoreo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConfigurationGroup holds values that differ between environments.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
type ConfigurationGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ConfigurationGroupSpec `json:"spec"`
}

// ConfigurationGroupSpec holds the keys of a group.
type ConfigurationGroupSpec struct {
	// Configurations holds the keys and their values.
	Configurations []Configuration `json:"configurations"`
	// EnvironmentGroups name the environments that share values.
	EnvironmentGroups []EnvironmentGroup `json:"environmentGroups,omitempty"`
}

// Configuration is one key with its values.
type Configuration struct {
	// Key is what a configurationGroupRef names.
	Key string `json:"key"`
	// Values holds the key's value in each environment.
	Values []ConfigurationValue `json:"values"`
}

// ConfigurationValue is a key's value in an environment, in a group of them,
// or, with neither set, in all others. The most specific one wins.
type ConfigurationValue struct {
	// Environment limits the value to one environment.
	Environment string `json:"environment,omitempty"`
	// EnvironmentGroupRef limits it to one of the environmentGroups.
	EnvironmentGroupRef string `json:"environmentGroupRef,omitempty"`
	// Value is plain text, and so not for secrets.
	Value string `json:"value,omitempty"`
	// VaultKey names an entry of the DataPlane's secret store in place of Value.
	VaultKey string `json:"vaultKey,omitempty"`
}

// EnvironmentGroup names several environments that share values.
type EnvironmentGroup struct {
	// Name is what an environmentGroupRef names.
	Name string `json:"name"`
	// Environments are the members.
	Environments []string `json:"environments"`
}

// SecretReference says where the keys of a secret live. It holds no value.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
type SecretReference struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SecretReferenceSpec `json:"spec"`
}

// SecretReferenceSpec becomes an ExternalSecret wherever it is used.
type SecretReferenceSpec struct {
	// Template shapes the Kubernetes Secret.
	Template SecretTemplate `json:"template,omitzero"`
	// Data holds the keys of the Secret.
	Data []SecretData `json:"data"`
	// RefreshInterval defaults to 1h.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration such as 30s or 1h"
	RefreshInterval *metav1.Duration `json:"refreshInterval,omitempty"`
	// SecretStoreRef defaults to the DataPlane's.
	SecretStoreRef *SecretStoreRef `json:"secretStoreRef,omitempty"`

	// Environment limits the reference to one environment. It is then named
	// <secret>.<environment>, and wins there over one named <secret>. A run
	// records each secret that it syncs in this way.
	Environment string `json:"environment,omitempty"`
	// SecretName says that the secret is put in each namespace that uses it
	// under this name, so that no ExternalSecret is needed.
	SecretName string `json:"secretName,omitempty"`
	// Digest changes when a value does, which rolls the pods. A run takes it
	// from the source's ciphertext.
	Digest string `json:"digest,omitempty"`
}

// SecretTemplate shapes the Kubernetes Secret.
type SecretTemplate struct {
	// Type defaults to Opaque.
	Type string `json:"type,omitempty"`
	// Metadata goes on the Secret.
	Metadata *SecretMetadata `json:"metadata,omitempty"`
}

// SecretMetadata goes on the Kubernetes Secret.
type SecretMetadata struct {
	// Annotations go on the Secret.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Labels go on the Secret.
	Labels map[string]string `json:"labels,omitempty"`
}

// SecretData maps one key of the Secret to an entry of the store.
type SecretData struct {
	// SecretKey is the key in the Kubernetes Secret.
	SecretKey string `json:"secretKey"`
	// RemoteRef is required without SecretName.
	RemoteRef RemoteRef `json:"remoteRef,omitzero"`
}

// RemoteRef names an entry of a secret store, or one property of it.
type RemoteRef struct {
	// Key names the entry.
	Key string `json:"key"`
	// Property picks one field of it.
	Property string `json:"property,omitempty"`
	// Version defaults to the latest.
	Version string `json:"version,omitempty"`
	// DecodingStrategy is Base64 for a value that the store holds encoded.
	DecodingStrategy string `json:"decodingStrategy,omitempty"`
}
