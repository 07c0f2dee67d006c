package bindery

// Signing names the key that signs commits. Exactly one field is set.
// +kubebuilder:validation:XValidation:rule="[has(self.secretRef), has(self.keyFile)].exists_one(set, set)",message="set exactly one of secretRef and keyFile"
type Signing struct {
	// SecretRef names a key under Flux's key names: git.asc and perhaps
	// passphrase for PGP, or identity and perhaps password for SSH. It is looked
	// up among the source's Secrets, then in the cluster.
	SecretRef *SecretRef `json:"secretRef,omitempty"`
	// KeyFile is an armored PGP or an SSH private key that has no passphrase.
	KeyFile string `json:"keyFile,omitempty"`
}
