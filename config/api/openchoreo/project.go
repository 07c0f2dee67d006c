package openchoreo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bindery-dev/bindery/config/api"
)

// Project groups components. It has a namespace in each environment.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Project struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ProjectSpec `json:"spec,omitempty"`
	Status GroupStatus `json:"status,omitzero"`
}

// ProjectSpec says how a project's Bindings are promoted.
type ProjectSpec struct {
	// DeploymentPipelineRef defaults to default.
	DeploymentPipelineRef string `json:"deploymentPipelineRef,omitempty"`
}

// Component is one deployable part of a project. It may hold its Claim and
// Workload, which then take its name.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Project",type=string,JSONPath=`.spec.owner.projectName`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Component struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ComponentSpec `json:"spec"`
	Status api.Status    `json:"status,omitzero"`
}

// ComponentSpec describes a component. Set at most one of the inline Claims.
type ComponentSpec struct {
	Owner ComponentOwner `json:"owner"`
	// Type is free text. One that names a kind of Claim is checked against
	// the component's Claims.
	Type   string           `json:"type,omitempty"`
	Source *ComponentSource `json:"source,omitempty"`
	// Build is read for its repository. Bindery builds no images.
	Build *ComponentBuild `json:"build,omitempty"`

	Workload       *WorkloadTemplate       `json:"workload,omitempty"`
	Service        *ServiceTemplate        `json:"service,omitempty"`
	WebApplication *WebApplicationTemplate `json:"webApplication,omitempty"`
	ScheduledTask  *ScheduledTaskTemplate  `json:"scheduledTask,omitempty"`
	ProxyAPI       *ProxyAPITemplate       `json:"proxyAPI,omitempty"`
}

// ComponentOwner places a component in a project.
type ComponentOwner struct {
	ProjectName string `json:"projectName"`
}

// ComponentSource says where a component comes from.
type ComponentSource struct {
	// Repository is noted on the component's Bindings.
	Repository *Repository `json:"repository,omitempty"`
	// Image runs as the main container, unless the Workload names another.
	Image string `json:"image,omitempty"`
}

// Repository is the home of a component's code.
type Repository struct {
	URL      string    `json:"url"`
	Revision *Revision `json:"revision,omitempty"`
	AppPath  string    `json:"appPath,omitempty"`
}

// Revision is a branch or commit of a Repository.
type Revision struct {
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// ComponentBuild is OpenChoreo's description of an image build.
type ComponentBuild struct {
	Repository  *Repository    `json:"repository,omitempty"`
	TemplateRef *BuildTemplate `json:"templateRef,omitempty"`
}

// BuildTemplate names an OpenChoreo build template. It gets a warning.
type BuildTemplate struct {
	Name       string           `json:"name"`
	Parameters []BuildParameter `json:"parameters,omitempty"`
}

// BuildParameter is an input of a BuildTemplate.
type BuildParameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// DeploymentTrack is a line of releases of one component. A component with
// tracks has each of its Claims bound once for each track.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:printcolumn:name="Project",type=string,JSONPath=`.spec.owner.projectName`
// +kubebuilder:printcolumn:name="Component",type=string,JSONPath=`.spec.owner.componentName`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type DeploymentTrack struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DeploymentTrackSpec `json:"spec"`
}

// DeploymentTrackSpec says what a track runs.
type DeploymentTrackSpec struct {
	Owner Owner `json:"owner"`
	// Track, such as release-1.0, defaults to the object's name.
	Track string `json:"track,omitempty"`
	// Default marks the one track that keeps the Claim's plain name, and gets
	// the connections that name no track.
	Default bool `json:"default,omitempty"`
	// WorkloadName takes the place of the Claim's.
	WorkloadName string `json:"workloadName,omitempty"`
	// Image takes the place of the main container's.
	Image string `json:"image,omitempty"`
}
