package bindery

import "github.com/fluxcd/pkg/apis/kustomize"

// PipelineBuild is a Build, and how far it may reach.
type PipelineBuild struct {
	Build `json:",inline"`
	// Recursive also builds the Flux Kustomizations that the build yields.
	Recursive bool `json:"recursive,omitempty"`
	// LocalSources maps the sources of those Kustomizations, each written
	// <kind>/<namespace>/<name>, to local folders.
	LocalSources map[string]string `json:"localSources,omitempty"`
	// AllowRemoteBases lets kustomizations refer to other repositories and URLs.
	AllowRemoteBases bool `json:"allowRemoteBases,omitempty"`
}

// Build says how to build a source. Its fields are those of a Flux
// Kustomization, under the same names and with the same meaning.
type Build struct {
	// Path is the folder to build, relative to the source root.
	Path string `json:"path,omitempty"`
	// TargetNamespace sets the namespace of every object.
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// NamePrefix goes before the name of every object.
	NamePrefix string `json:"namePrefix,omitempty"`
	// NameSuffix goes after the name of every object.
	NameSuffix string `json:"nameSuffix,omitempty"`
	// Patches are strategic merge or JSON 6902 patches.
	Patches []kustomize.Patch `json:"patches,omitempty"`
	// Images change image names, tags and digests, in Workloads too.
	Images []kustomize.Image `json:"images,omitempty"`
	// Components are kustomize components, relative to Path.
	Components []string `json:"components,omitempty"`
	// IgnoreMissingComponents skips the Components that do not exist.
	IgnoreMissingComponents bool `json:"ignoreMissingComponents,omitempty"`
	// BuildMetadata lists kustomize's build annotations to add.
	// +kubebuilder:validation:items:Enum=originAnnotations;transformerAnnotations;managedByLabel
	BuildMetadata []string `json:"buildMetadata,omitempty"`
	// CommonMetadata is added to every object after the build.
	CommonMetadata *CommonMetadata `json:"commonMetadata,omitempty"`
	// PostBuild substitutes variables after the build.
	PostBuild *PostBuild `json:"postBuild,omitempty"`
}

// CommonMetadata holds labels and annotations for every object.
type CommonMetadata struct {
	// Annotations are added to every object.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Labels are added to every object.
	Labels map[string]string `json:"labels,omitempty"`
}

// PostBuild holds the variables that replace ${name} in the built objects.
type PostBuild struct {
	// SubstituteStrategy is WithVariables, the default, or Always, which
	// substitutes even when no variable is set.
	// +kubebuilder:validation:Enum=WithVariables;Always
	SubstituteStrategy string `json:"substituteStrategy,omitempty"`
	// Substitute holds variables, which win over those of SubstituteFrom.
	Substitute map[string]string `json:"substitute,omitempty"`
	// SubstituteFrom lists objects that hold variables. Later ones win.
	SubstituteFrom []SubstituteReference `json:"substituteFrom,omitempty"`
}

// SubstituteReference names a ConfigMap or Secret whose keys are variables.
type SubstituteReference struct {
	// Kind is ConfigMap or Secret.
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind"`
	// Name is the object's name.
	Name string `json:"name"`
	// Optional forgives the object's absence.
	Optional bool `json:"optional,omitempty"`
}
