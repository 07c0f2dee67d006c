package openchoreo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AddToScheme registers the kinds of this package and their lists.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: Group, Version: "v1alpha1"}
	scheme.AddKnownTypes(version,
		&API{}, &APIList{},
		&APIBinding{}, &APIBindingList{},
		&APIClass{}, &APIClassList{},
		&Component{}, &ComponentList{},
		&ConfigurationGroup{}, &ConfigurationGroupList{},
		&DataPlane{}, &DataPlaneList{},
		&DeploymentPipeline{}, &DeploymentPipelineList{},
		&DeploymentTrack{}, &DeploymentTrackList{},
		&Environment{}, &EnvironmentList{},
		&GitCommitRequest{}, &GitCommitRequestList{},
		&Project{}, &ProjectList{},
		&ProxyAPI{}, &ProxyAPIList{},
		&ProxyAPIBinding{}, &ProxyAPIBindingList{},
		&ProxyAPIClass{}, &ProxyAPIClassList{},
		&Release{}, &ReleaseList{},
		&ScheduledTask{}, &ScheduledTaskList{},
		&ScheduledTaskBinding{}, &ScheduledTaskBindingList{},
		&ScheduledTaskClass{}, &ScheduledTaskClassList{},
		&SecretReference{}, &SecretReferenceList{},
		&Service{}, &ServiceList{},
		&ServiceBinding{}, &ServiceBindingList{},
		&ServiceClass{}, &ServiceClassList{},
		&WebApplication{}, &WebApplicationList{},
		&WebApplicationBinding{}, &WebApplicationBindingList{},
		&WebApplicationClass{}, &WebApplicationClassList{},
		&Workload{}, &WorkloadList{},
	)
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// APIList is a list of API objects.
// +kubebuilder:object:root=true
type APIList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []API `json:"items"`
}

// APIBindingList is a list of APIBinding objects.
// +kubebuilder:object:root=true
type APIBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []APIBinding `json:"items"`
}

// APIClassList is a list of APIClass objects.
// +kubebuilder:object:root=true
type APIClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []APIClass `json:"items"`
}

// ComponentList is a list of Component objects.
// +kubebuilder:object:root=true
type ComponentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Component `json:"items"`
}

// ConfigurationGroupList is a list of ConfigurationGroup objects.
// +kubebuilder:object:root=true
type ConfigurationGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ConfigurationGroup `json:"items"`
}

// DataPlaneList is a list of DataPlane objects.
// +kubebuilder:object:root=true
type DataPlaneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DataPlane `json:"items"`
}

// DeploymentPipelineList is a list of DeploymentPipeline objects.
// +kubebuilder:object:root=true
type DeploymentPipelineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DeploymentPipeline `json:"items"`
}

// DeploymentTrackList is a list of DeploymentTrack objects.
// +kubebuilder:object:root=true
type DeploymentTrackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DeploymentTrack `json:"items"`
}

// EnvironmentList is a list of Environment objects.
// +kubebuilder:object:root=true
type EnvironmentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Environment `json:"items"`
}

// GitCommitRequestList is a list of GitCommitRequest objects.
// +kubebuilder:object:root=true
type GitCommitRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GitCommitRequest `json:"items"`
}

// ProjectList is a list of Project objects.
// +kubebuilder:object:root=true
type ProjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Project `json:"items"`
}

// ProxyAPIList is a list of ProxyAPI objects.
// +kubebuilder:object:root=true
type ProxyAPIList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ProxyAPI `json:"items"`
}

// ProxyAPIBindingList is a list of ProxyAPIBinding objects.
// +kubebuilder:object:root=true
type ProxyAPIBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ProxyAPIBinding `json:"items"`
}

// ProxyAPIClassList is a list of ProxyAPIClass objects.
// +kubebuilder:object:root=true
type ProxyAPIClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ProxyAPIClass `json:"items"`
}

// ReleaseList is a list of Release objects.
// +kubebuilder:object:root=true
type ReleaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Release `json:"items"`
}

// ScheduledTaskList is a list of ScheduledTask objects.
// +kubebuilder:object:root=true
type ScheduledTaskList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ScheduledTask `json:"items"`
}

// ScheduledTaskBindingList is a list of ScheduledTaskBinding objects.
// +kubebuilder:object:root=true
type ScheduledTaskBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ScheduledTaskBinding `json:"items"`
}

// ScheduledTaskClassList is a list of ScheduledTaskClass objects.
// +kubebuilder:object:root=true
type ScheduledTaskClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ScheduledTaskClass `json:"items"`
}

// SecretReferenceList is a list of SecretReference objects.
// +kubebuilder:object:root=true
type SecretReferenceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SecretReference `json:"items"`
}

// ServiceList is a list of Service objects.
// +kubebuilder:object:root=true
type ServiceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Service `json:"items"`
}

// ServiceBindingList is a list of ServiceBinding objects.
// +kubebuilder:object:root=true
type ServiceBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ServiceBinding `json:"items"`
}

// ServiceClassList is a list of ServiceClass objects.
// +kubebuilder:object:root=true
type ServiceClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ServiceClass `json:"items"`
}

// WebApplicationList is a list of WebApplication objects.
// +kubebuilder:object:root=true
type WebApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []WebApplication `json:"items"`
}

// WebApplicationBindingList is a list of WebApplicationBinding objects.
// +kubebuilder:object:root=true
type WebApplicationBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []WebApplicationBinding `json:"items"`
}

// WebApplicationClassList is a list of WebApplicationClass objects.
// +kubebuilder:object:root=true
type WebApplicationClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []WebApplicationClass `json:"items"`
}

// WorkloadList is a list of Workload objects.
// +kubebuilder:object:root=true
type WorkloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Workload `json:"items"`
}
