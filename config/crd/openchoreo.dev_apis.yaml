---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: apis.openchoreo.dev
spec:
  group: openchoreo.dev
  names:
    categories:
    - bindery
    kind: API
    listKind: APIList
    plural: apis
    singular: api
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.owner.projectName
      name: Project
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          API claims routes to a component's Service. It is bound and promoted apart
          from that component.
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
            description: APISpec is an APIDefinition with its owner and version.
            properties:
              className:
                description: ClassName names an APIClass, and defaults to default.
                type: string
              environmentName:
                description: EnvironmentName, if set, must be the entry environment.
                type: string
              graphql:
                description: HTTPAPI is a REST or GraphQL API.
                properties:
                  backend:
                    description: Backend is where an API's requests go.
                    properties:
                      basePath:
                        description: BasePath is the path below which the backend
                          serves the API.
                        type: string
                      port:
                        description: Port is that of one of the Workload's endpoints.
                        format: int32
                        type: integer
                      url:
                        description: URL takes the place of Port in a ProxyAPI.
                        type: string
                    type: object
                  exposeLevels:
                    description: |-
                      ExposeLevels holds Project, Organization or Public. An API defaults to
                      Project, and an operation to its API's levels.
                    items:
                      type: string
                    type: array
                  operations:
                    description: Operations, if any are listed, are the only requests
                      let through.
                    items:
                      description: HTTPOperation is one method on one path.
                      properties:
                        exposeLevels:
                          description: |-
                            ExposeLevels holds Project, Organization or Public. An API defaults to
                            Project, and an operation to its API's levels.
                          items:
                            type: string
                          type: array
                        method:
                          type: string
                        path:
                          description: Path is below the base path. {name} stands
                            for any one segment.
                          type: string
                        scopes:
                          description: Scopes are all required of the caller's JWT,
                            beside the APIClass's.
                          items:
                            type: string
                          type: array
                      required:
                      - method
                      - path
                      type: object
                    type: array
                  scopes:
                    description: Scopes are all required of the caller's JWT, beside
                      the APIClass's.
                    items:
                      type: string
                    type: array
                required:
                - backend
                type: object
              grpc:
                description: GRPCAPI is a gRPC API.
                properties:
                  backend:
                    description: Backend is where an API's requests go.
                    properties:
                      basePath:
                        description: BasePath is the path below which the backend
                          serves the API.
                        type: string
                      port:
                        description: Port is that of one of the Workload's endpoints.
                        format: int32
                        type: integer
                      url:
                        description: URL takes the place of Port in a ProxyAPI.
                        type: string
                    type: object
                  exposeLevels:
                    description: |-
                      ExposeLevels holds Project, Organization or Public. An API defaults to
                      Project, and an operation to its API's levels.
                    items:
                      type: string
                    type: array
                  operations:
                    description: Operations, if any are listed, are the only calls
                      let through.
                    items:
                      description: GRPCOperation is one method of a service, or all
                        of them.
                      properties:
                        exposeLevels:
                          description: |-
                            ExposeLevels holds Project, Organization or Public. An API defaults to
                            Project, and an operation to its API's levels.
                          items:
                            type: string
                          type: array
                        method:
                          type: string
                        scopes:
                          description: Scopes are all required of the caller's JWT,
                            beside the APIClass's.
                          items:
                            type: string
                          type: array
                        service:
                          description: Service is the full name, such as shop.v1.Cart.
                          type: string
                      required:
                      - service
                      type: object
                    type: array
                  scopes:
                    description: Scopes are all required of the caller's JWT, beside
                      the APIClass's.
                    items:
                      type: string
                    type: array
                required:
                - backend
                type: object
              owner:
                description: Owner places an object in a component of a project.
                properties:
                  componentName:
                    type: string
                  projectName:
                    type: string
                required:
                - componentName
                - projectName
                type: object
              probes:
                description: Probes travel with the Binding, and add to those of the
                  Class.
                items:
                  description: |-
                    Probe is a test of a Binding's live objects. It adds to their built-in
                    health, and cannot make up for it.
                  properties:
                    cue:
                      description: |-
                        CUE is the body of a status probe, such as
                        "result: healthy: context.outputs.deployment.status.readyReplicas >= 2".
                      minLength: 1
                      type: string
                    name:
                      description: Name is unique in its list. Only in a Release may
                        it hold a slash.
                      minLength: 1
                      type: string
                  required:
                  - cue
                  - name
                  type: object
                type: array
              rest:
                description: HTTPAPI is a REST or GraphQL API.
                properties:
                  backend:
                    description: Backend is where an API's requests go.
                    properties:
                      basePath:
                        description: BasePath is the path below which the backend
                          serves the API.
                        type: string
                      port:
                        description: Port is that of one of the Workload's endpoints.
                        format: int32
                        type: integer
                      url:
                        description: URL takes the place of Port in a ProxyAPI.
                        type: string
                    type: object
                  exposeLevels:
                    description: |-
                      ExposeLevels holds Project, Organization or Public. An API defaults to
                      Project, and an operation to its API's levels.
                    items:
                      type: string
                    type: array
                  operations:
                    description: Operations, if any are listed, are the only requests
                      let through.
                    items:
                      description: HTTPOperation is one method on one path.
                      properties:
                        exposeLevels:
                          description: |-
                            ExposeLevels holds Project, Organization or Public. An API defaults to
                            Project, and an operation to its API's levels.
                          items:
                            type: string
                          type: array
                        method:
                          type: string
                        path:
                          description: Path is below the base path. {name} stands
                            for any one segment.
                          type: string
                        scopes:
                          description: Scopes are all required of the caller's JWT,
                            beside the APIClass's.
                          items:
                            type: string
                          type: array
                      required:
                      - method
                      - path
                      type: object
                    type: array
                  scopes:
                    description: Scopes are all required of the caller's JWT, beside
                      the APIClass's.
                    items:
                      type: string
                    type: array
                required:
                - backend
                type: object
              type:
                description: Type is REST, GraphQL or gRPC.
                type: string
              version:
                description: Version, such as v2, becomes part of the API's path.
                type: string
            required:
            - owner
            - type
            type: object
          status:
            description: Status is what every controller reports, in the form that
              kstatus reads.
            properties:
              conditions:
                description: Conditions are Ready and, while they hold, Reconciling
                  and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt holds the value of the most recent
                  reconcile request value, so a change of the annotation value
                  can be detected.
                type: string
              observedGeneration:
                description: ObservedGeneration is the last generation that succeeded
                  or stalled.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
