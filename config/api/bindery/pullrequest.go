package bindery

// PullRequest has changes proposed for review instead of pushed. On github.com
// and gitlab.com it needs no fields.
type PullRequest struct {
	// Provider is github, gitlab or gitea.
	// +kubebuilder:validation:Enum=github;gitlab;gitea
	Provider string `json:"provider,omitempty"`
	// APIURL defaults to the provider's usual place on the repository's host.
	APIURL string `json:"apiURL,omitempty"`
	// Repository is <owner>/<name>. It defaults to the path of the Git URL.
	Repository string `json:"repository,omitempty"`
	// Labels are put on each request.
	Labels []string `json:"labels,omitempty"`
}
