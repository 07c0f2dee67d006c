package bindery

// Source is the tree to build. Set one field.
type Source struct {
	// Dir is a local folder.
	Dir      string          `json:"dir,omitempty"`
	Git      *GitSource      `json:"git,omitempty"`
	Artifact *ArtifactSource `json:"artifact,omitempty"`
	OCI      *OCISource      `json:"oci,omitempty"`
	Ref      *SourceRef      `json:"ref,omitempty"`
}

// GitSource is one commit of a repository.
type GitSource struct {
	// URL is a local path, or an HTTPS or SSH address.
	URL string `json:"url"`
	// Ref defaults to the repository's default branch.
	Ref GitRef `json:"ref,omitzero"`
	// SecretRef names credentials in the cluster, under Flux's key names.
	SecretRef *SecretRef `json:"secretRef,omitempty"`
}

// GitRef picks a commit. Commit wins over Tag, and Tag over Branch, as in Flux.
type GitRef struct {
	Branch string `json:"branch,omitempty"`
	Tag    string `json:"tag,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// ArtifactSource is a gzipped tar of a tree, as source-controller serves them.
type ArtifactSource struct {
	URL string `json:"url"`
	// Digest, such as sha256:<hex>, is checked before anything is unpacked.
	Digest string `json:"digest"`
}

// OCISource is an artifact in a registry, as flux push artifact makes them.
type OCISource struct {
	// URL is oci://<registry>/<repository>.
	URL string `json:"url"`
	// Ref defaults to the tag latest.
	Ref OCIRef `json:"ref,omitzero"`
	// SecretRef names a docker-registry Secret in the cluster.
	SecretRef *SecretRef `json:"secretRef,omitempty"`
	// Insecure allows plain HTTP.
	Insecure bool `json:"insecure,omitempty"`
}

// OCIRef picks an artifact. Digest wins over Tag, as in Flux.
type OCIRef struct {
	Tag    string `json:"tag,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// SourceRef names a Flux object in a cluster.
type SourceRef struct {
	// Kind is GitRepository, OCIRepository, Bucket, ExternalArtifact, or
	// Kustomization, which also gives the build fields and decryption keys.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Namespace defaults to the Pipeline's.
	Namespace string `json:"namespace,omitempty"`
}
