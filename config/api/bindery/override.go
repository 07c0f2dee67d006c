package bindery

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bindery-dev/bindery/config/api/openchoreo"
)

// BindingOverride changes one component in one environment. It is applied
// when a Binding is rendered, so it never travels with a promotion.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
// +kubebuilder:printcolumn:name="Project",type=string,JSONPath=`.spec.owner.projectName`
// +kubebuilder:printcolumn:name="Component",type=string,JSONPath=`.spec.owner.componentName`
// +kubebuilder:printcolumn:name="Environment",type=string,JSONPath=`.spec.environment`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type BindingOverride struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BindingOverrideSpec `json:"spec"`
}

// BindingOverrideSpec picks Bindings and says what differs for them.
type BindingOverrideSpec struct {
	Environment string           `json:"environment"`
	Owner       openchoreo.Owner `json:"owner"`
	// ClaimName narrows the override to one Claim of the component. A narrower
	// override is applied over a wider one.
	ClaimName string `json:"claimName,omitempty"`
	// Track narrows the override to one DeploymentTrack.
	Track string `json:"track,omitempty"`

	Replicas     *int32 `json:"replicas,omitempty"`
	CronSchedule string `json:"cronSchedule,omitempty"`
	// Hostnames take the place of the generated host on Public routes.
	Hostnames    []string                     `json:"hostnames,omitempty"`
	ReleaseState openchoreo.ReleaseState      `json:"releaseState,omitempty"`
	Containers   map[string]ContainerOverride `json:"containers,omitempty"`
}

// ContainerOverride is merged into a Workload's container: variables by key,
// resources by name.
type ContainerOverride struct {
	Env       []openchoreo.EnvVar          `json:"env,omitempty"`
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}
