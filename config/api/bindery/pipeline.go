package bindery

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Pipeline says what a run reads and where it writes. Its namespace and name
// mark the files that it owns, so renaming it disowns them.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Pipeline struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PipelineSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status PipelineStatus `json:"status,omitzero"`
}

// PipelineSpec configures the stages. Local paths are relative to the file
// that holds the Pipeline.
type PipelineSpec struct {
	// Interval is how often the controller runs the Pipeline when nothing else
	// prompts it. It defaults to 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern="^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$"
	Interval *metav1.Duration `json:"interval,omitempty"`
	// Suspend stops the controller from running the Pipeline.
	Suspend bool `json:"suspend,omitempty"`
	// ServiceAccountName is whom the controller acts as for this Pipeline. It
	// defaults to the controller's --default-service-account.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	Source     Source        `json:"source"`
	Build      PipelineBuild `json:"build,omitzero"`
	Decryption Decryption    `json:"decryption,omitzero"`
	// Secrets are synced before anything is committed.
	Secrets []SecretSync `json:"secrets,omitempty"`
	// Certificates are issued and renewed, and delivered as secrets are.
	Certificates []CertificateSync `json:"certificates,omitempty"`
	// Outputs take the Bindings. Each goes to the first output that matches.
	Outputs []Output `json:"outputs,omitempty"`
	// AllowEmpty lets a build with no objects prune what earlier runs wrote.
	AllowEmpty bool `json:"allowEmpty,omitempty"`
}

// SecretRef names a Secret in the Pipeline's namespace.
type SecretRef struct {
	Name string `json:"name"`
}

// Decryption says where the SOPS keys are. Set at most one of SecretRef and
// AgeKeyFile; with neither, SOPS's usual variables and files are read.
type Decryption struct {
	// Provider is sops, if set.
	Provider string `json:"provider,omitempty"`
	// SecretRef names keys in the cluster, under Flux's key names.
	SecretRef  *SecretRef `json:"secretRef,omitempty"`
	AgeKeyFile string     `json:"ageKeyFile,omitempty"`
}

// Output is a place that Bindings are committed to.
type Output struct {
	Git GitOutput `json:"git"`
	// Environments limits the output to these environments.
	Environments []string `json:"environments,omitempty"`
	// Projects limits the output to these projects.
	Projects []string `json:"projects,omitempty"`
	// Manifests also commits the Kubernetes objects that the Bindings become.
	Manifests bool `json:"manifests,omitempty"`
	// Resources also commits the built objects that are not of Bindery's kinds,
	// one to a file. Secrets are never among them. The filters do not apply.
	Resources bool `json:"resources,omitempty"`
	// PullRequest proposes changes instead of pushing them. Outputs on one
	// branch must agree on it.
	PullRequest *PullRequest `json:"pullRequest,omitempty"`
}

// GitOutput is a folder on a branch.
type GitOutput struct {
	// URL is a local path, or an HTTPS or SSH address.
	URL string `json:"url"`
	// Branch defaults to main, and is created if need be.
	Branch string `json:"branch,omitempty"`
	// Path defaults to the root of the repository.
	Path string `json:"path,omitempty"`
	// SecretRef names credentials, under Flux's key names. It is looked up
	// among the source's Secrets, then in the cluster.
	SecretRef *SecretRef `json:"secretRef,omitempty"`
	// Author defaults to Bindery.
	Author *Author `json:"author,omitempty"`
	// Signing has every commit to the branch signed.
	Signing *Signing `json:"signing,omitempty"`
}

// Author is the author and committer of a commit.
type Author struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}
