// Package bindery holds the kinds of bindery.dev/v1alpha1: Pipeline, which
// drives a run, and BindingOverride. A field without omitempty is required.
//
// +kubebuilder:object:generate=true
// +groupName=bindery.dev
// +versionName=v1alpha1
package bindery

// The API group and version of the kinds in this package.
const (
	Group      = "bindery.dev"
	APIVersion = Group + "/v1alpha1"
)
