---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: deploymenttracks.openchoreo.dev
spec:
  group: openchoreo.dev
  names:
    categories:
    - bindery
    kind: DeploymentTrack
    listKind: DeploymentTrackList
    plural: deploymenttracks
    singular: deploymenttrack
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.owner.projectName
      name: Project
      type: string
    - jsonPath: .spec.owner.componentName
      name: Component
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DeploymentTrack is a line of releases of one component. A component with
          tracks has each of its Claims bound once for each track.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is what is asked for.
            properties:
              default:
                description: |-
                  Default marks the one track that keeps the Claim's plain name, and gets
                  the connections that name no track.
                type: boolean
              image:
                description: Image takes the place of the main container's.
                type: string
              owner:
                description: Owner names the project and component.
                properties:
                  componentName:
                    description: ComponentName names the component, which needs no
                      Component object.
                    type: string
                  projectName:
                    description: ProjectName names a Project in the same namespace.
                    type: string
                required:
                - componentName
                - projectName
                type: object
              track:
                description: Track, such as release-1.0, defaults to the object's
                  name.
                type: string
              workloadName:
                description: WorkloadName takes the place of the Claim's.
                type: string
            required:
            - owner
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
