package bindery

// Source is the tree to build. Set one field.
// +kubebuilder:validation:XValidation:rule="[has(self.dir), has(self.git), has(self.artifact), has(self.oci), has(self.ref)].exists_one(set, set)",message="set exactly one of dir, git, artifact, oci and ref"
type Source struct {
	// Dir is a local folder, for the command line.
	Dir string `json:"dir,omitempty"`
	// Git is a repository, which is fetched on each run.
	Git *GitSource `json:"git,omitempty"`
	// Artifact is a tarball at a URL.
	Artifact *ArtifactSource `json:"artifact,omitempty"`
	// OCI is an artifact in a registry.
	OCI *OCISource `json:"oci,omitempty"`
	// Ref is a Flux object, whose changes prompt the controller to run.
	Ref *SourceRef `json:"ref,omitempty"`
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
	// Branch picks the tip of a branch.
	Branch string `json:"branch,omitempty"`
	// Tag picks a tag.
	Tag string `json:"tag,omitempty"`
	// Commit is a full hash.
	Commit string `json:"commit,omitempty"`
}

// ArtifactSource is a gzipped tar of a tree, as source-controller serves them.
type ArtifactSource struct {
	// URL is an HTTP or HTTPS address.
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
	// Tag picks a tag.
	Tag string `json:"tag,omitempty"`
	// Digest picks a manifest, as sha256:<hex>.
	Digest string `json:"digest,omitempty"`
}

// SourceRef names a Flux object in a cluster.
type SourceRef struct {
	// Kind is GitRepository, OCIRepository, Bucket, ExternalArtifact, or
	// Kustomization, which also gives the build fields and decryption keys.
	// +kubebuilder:validation:Enum=GitRepository;OCIRepository;Bucket;ExternalArtifact;Kustomization
	Kind string `json:"kind"`
	// Name is the object's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Name string `json:"name"`
	// Namespace defaults to the Pipeline's.
	Namespace string `json:"namespace,omitempty"`
}
