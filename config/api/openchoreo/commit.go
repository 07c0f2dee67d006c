package openchoreo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bindery-dev/bindery/config/api"
)

// GitCommitRequest asks for one commit, which is made once however often the
// request is repeated.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Commit",type=string,JSONPath=`.status.observedSHA`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type GitCommitRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what is asked for.
	Spec GitCommitRequestSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status GitCommitRequestStatus `json:"status,omitzero"`
}

// RepositoriesAnnotation lists, on a Secret, the URLs of the repositories that
// GitCommitRequests in a cluster may use it for.
const RepositoriesAnnotation = "bindery.dev/repositories"

// GitCommitRequestSpec says what to commit, and where.
type GitCommitRequestSpec struct {
	// RepoURL is a Git URL, or for bindery commit a path relative to the request's file.
	// +kubebuilder:validation:MinLength=1
	RepoURL string `json:"repoURL"`
	// Branch defaults to the repository's default branch, or main if it is empty.
	Branch string `json:"branch,omitempty"`
	// Message is the commit message.
	// +kubebuilder:validation:MinLength=1
	Message string `json:"message"`
	// Author defaults to Bindery <bindery@localhost>.
	Author *CommitAuthor `json:"author,omitempty"`
	// AuthSecretRef names a Secret with Flux's key names, in the request's namespace.
	// The controller needs RepoURL in its annotation bindery.dev/repositories.
	AuthSecretRef string `json:"authSecretRef,omitempty"`
	// Files land in one commit, or not at all.
	// +kubebuilder:validation:MinItems=1
	Files []FileEdit `json:"files"`
	// Signing names the key that signs the commit.
	Signing *CommitSigning `json:"signing,omitempty"`
	// PullRequest has the commit proposed for review instead of pushed.
	PullRequest *CommitPullRequest `json:"pullRequest,omitempty"`
	// Owner confines the request to files that are new, or whose first line is
	// "# Managed by Bindery pipeline <owner>". Writing or patching any other
	// fails the request, and deleting it is passed over.
	Owner string `json:"owner,omitempty"`
	// TTLSecondsAfterFinished is how long the controller keeps a request that
	// has succeeded or failed. It keeps one that Flux manages.
	// +kubebuilder:validation:Minimum=0
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`
}

// CommitAuthor defaults to Bindery <bindery@localhost>.
type CommitAuthor struct {
	// Name defaults to Bindery.
	Name string `json:"name,omitempty"`
	// Email defaults to bindery@localhost.
	Email string `json:"email,omitempty"`
}

// FileEdit changes one file. Set exactly one of Content, Patch and Delete.
type FileEdit struct {
	// Path is relative to the repository's root.
	Path string `json:"path"`
	// Content is the whole file, and may be empty.
	Content *string `json:"content,omitempty"`
	// Patch is an RFC 6902 patch, written as JSON or YAML, for a JSON or YAML file.
	Patch string `json:"patch,omitempty"`
	// Target picks the document to patch, in a file that has several.
	Target *PatchTarget `json:"target,omitempty"`
	// Delete removes the file, if it is there.
	Delete bool `json:"delete,omitempty"`
	// IfAbsent writes Content only if there is no such file.
	IfAbsent bool `json:"ifAbsent,omitempty"`
	// Keep lists fields of a YAML or JSON file, such as /spec/replicas, that
	// keep their present value where Content leaves them out.
	Keep []string `json:"keep,omitempty"`
}

// PatchTarget must match exactly one document in all the fields that are set.
type PatchTarget struct {
	// APIVersion is the document's apiVersion.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind is the document's kind.
	Kind string `json:"kind,omitempty"`
	// Namespace is the document's metadata.namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is the document's metadata.name.
	Name string `json:"name,omitempty"`
	// Index counts from 0, and passes over empty documents.
	// +kubebuilder:validation:Minimum=0
	Index *int `json:"index,omitempty"`
}

// CommitSigning names the key that signs the commit. Exactly one field is set.
type CommitSigning struct {
	// SecretRef names a key under Flux's key names: git.asc and perhaps
	// passphrase for PGP, or identity and perhaps password for SSH.
	SecretRef *SigningSecretRef `json:"secretRef,omitempty"`
	// KeyFile is an armored PGP or an SSH private key that has no passphrase.
	// The controller refuses it.
	KeyFile string `json:"keyFile,omitempty"`
}

// SigningSecretRef names a Secret in the request's namespace.
type SigningSecretRef struct {
	// Name is the Secret's name.
	Name string `json:"name"`
}

// CommitPullRequest has the commit proposed for review instead of pushed. On
// github.com and gitlab.com it needs no fields.
type CommitPullRequest struct {
	// Provider is github, gitlab or gitea.
	// +kubebuilder:validation:Enum="";github;gitlab;gitea
	Provider string `json:"provider,omitempty"`
	// APIURL defaults to the provider's usual place on the repository's host.
	APIURL string `json:"apiURL,omitempty"`
	// Repository is <owner>/<name>. It defaults to the path of the Git URL.
	Repository string `json:"repository,omitempty"`
	// Labels are put on the pull request.
	Labels []string `json:"labels,omitempty"`
}

// The phases of a GitCommitRequest.
const (
	// CommitPending is a request that has changes still to make.
	CommitPending   = "Pending"
	CommitSucceeded = "Succeeded"
	CommitFailed    = "Failed"
)

// GitCommitRequestStatus is what became of a request.
type GitCommitRequestStatus struct {
	api.Status `json:",inline"`

	// Phase is Pending, Succeeded or Failed.
	// +kubebuilder:validation:Enum=Pending;Succeeded;Failed
	Phase string `json:"phase,omitempty"`
	// ObservedSHA is the request's commit or, where it has none of its own,
	// the tip of ObservedBranch.
	ObservedSHA string `json:"observedSHA,omitempty"`
	// ObservedBranch is that of the pull request while one is open.
	ObservedBranch string `json:"observedBranch,omitempty"`
	// PullRequestURL is set while a pull request is open.
	PullRequestURL string `json:"pullRequestURL,omitempty"`
	// Message says what was done, or what went wrong.
	Message string `json:"message,omitempty"`
	// CompletionTime is when the controller saw the request succeed or fail.
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
}
