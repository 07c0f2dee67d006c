package openchoreo

import "github.com/bindery-dev/bindery/config/api"

// ClaimStatus is what the claim controller has made of a Claim or a Component.
type ClaimStatus struct {
	api.Status `json:",inline"`

	// Objects are those that were made, each as <kind>/<name>.
	Objects []string `json:"objects,omitempty"`
	// GitOps is set while the objects are in a repository, or on their way there.
	GitOps *GitOpsStatus `json:"gitOps,omitempty"`
}

// GitOpsStatus outlives the GitCommitRequest that it speaks of.
type GitOpsStatus struct {
	// Repository is the Project's, as it was at the latest change.
	Repository GitOpsRepository `json:"repository"`
	// Files are those that the repository holds or, during a change, may hold.
	Files []string `json:"files,omitempty"`
	// Digest covers the latest change.
	Digest string `json:"digest,omitempty"`
	// Pending identifies the latest change until it is committed.
	Pending string `json:"pending,omitempty"`
	// Commit holds the last change that was committed.
	Commit string `json:"commit,omitempty"`
}
