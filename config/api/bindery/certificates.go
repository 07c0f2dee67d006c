package bindery

// CertificateSync issues some of the source's cert-manager Certificates, and
// keeps them in one store.
type CertificateSync struct {
	// Issuers names the Issuers and ClusterIssuers whose Certificates to issue.
	// +kubebuilder:validation:MinItems=1
	Issuers []string `json:"issuers"`
	// Environments are those that get the certificates. The default is all.
	Environments []string `json:"environments,omitempty"`
	// Store keeps the certificates and their keys.
	Store Store `json:"store"`
	// Prefix goes before the names of the entries that Bindery chooses itself,
	// so that Pipelines can share a store.
	Prefix string `json:"prefix,omitempty"`
	// Adopt takes over entries that exist and are not this Pipeline's.
	Adopt bool `json:"adopt,omitempty"`
	// Prune stops delivering the certificates that have left the source.
	Prune bool `json:"prune,omitempty"`
}
