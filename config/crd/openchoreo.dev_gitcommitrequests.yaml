---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gitcommitrequests.openchoreo.dev
spec:
  group: openchoreo.dev
  names:
    categories:
    - bindery
    kind: GitCommitRequest
    listKind: GitCommitRequestList
    plural: gitcommitrequests
    singular: gitcommitrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.observedSHA
      name: Commit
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
          GitCommitRequest asks for one commit, which is made once however often the
          request is repeated.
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
              authSecretRef:
                description: |-
                  AuthSecretRef names a Secret with Flux's key names, in the request's namespace.
                  The controller needs RepoURL in its annotation bindery.dev/repositories.
                type: string
              author:
                description: Author defaults to Bindery <bindery@localhost>.
                properties:
                  email:
                    description: Email defaults to bindery@localhost.
                    type: string
                  name:
                    description: Name defaults to Bindery.
                    type: string
                type: object
              branch:
                description: Branch defaults to the repository's default branch, or
                  main if it is empty.
                type: string
              files:
                description: Files land in one commit, or not at all.
                items:
                  description: FileEdit changes one file. Set exactly one of Content,
                    Patch and Delete.
                  properties:
                    content:
                      description: Content is the whole file, and may be empty.
                      type: string
                    delete:
                      description: Delete removes the file, if it is there.
                      type: boolean
                    ifAbsent:
                      description: IfAbsent writes Content only if there is no such
                        file.
                      type: boolean
                    keep:
                      description: |-
                        Keep lists fields of a YAML or JSON file, such as /spec/replicas, that
                        keep their present value where Content leaves them out.
                      items:
                        type: string
                      type: array
                    patch:
                      description: Patch is an RFC 6902 patch, written as JSON or
                        YAML, for a JSON or YAML file.
                      type: string
                    path:
                      description: Path is relative to the repository's root.
                      type: string
                    target:
                      description: Target picks the document to patch, in a file that
                        has several.
                      properties:
                        apiVersion:
                          description: APIVersion is the document's apiVersion.
                          type: string
                        index:
                          description: Index counts from 0, and passes over empty
                            documents.
                          minimum: 0
                          type: integer
                        kind:
                          description: Kind is the document's kind.
                          type: string
                        name:
                          description: Name is the document's metadata.name.
                          type: string
                        namespace:
                          description: Namespace is the document's metadata.namespace.
                          type: string
                      type: object
                  required:
                  - path
                  type: object
                minItems: 1
                type: array
              message:
                description: Message is the commit message.
                minLength: 1
                type: string
              owner:
                description: |-
                  Owner confines the request to files that are new, or whose first line is
                  "# Managed by Bindery pipeline <owner>". Writing or patching any other
                  fails the request, and deleting it is passed over.
                type: string
              pullRequest:
                description: PullRequest has the commit proposed for review instead
                  of pushed.
                properties:
                  apiURL:
                    description: APIURL defaults to the provider's usual place on
                      the repository's host.
                    type: string
                  labels:
                    description: Labels are put on the pull request.
                    items:
                      type: string
                    type: array
                  provider:
                    description: Provider is github, gitlab or gitea.
                    enum:
                    - ""
                    - github
                    - gitlab
                    - gitea
                    type: string
                  repository:
                    description: Repository is <owner>/<name>. It defaults to the
                      path of the Git URL.
                    type: string
                type: object
              repoURL:
                description: RepoURL is a Git URL, or for bindery commit a path relative
                  to the request's file.
                minLength: 1
                type: string
              signing:
                description: Signing names the key that signs the commit.
                properties:
                  keyFile:
                    description: |-
                      KeyFile is an armored PGP or an SSH private key that has no passphrase.
                      The controller refuses it.
                    type: string
                  secretRef:
                    description: |-
                      SecretRef names a key under Flux's key names: git.asc and perhaps
                      passphrase for PGP, or identity and perhaps password for SSH.
                    properties:
                      name:
                        description: Name is the Secret's name.
                        type: string
                    required:
                    - name
                    type: object
                type: object
              ttlSecondsAfterFinished:
                description: |-
                  TTLSecondsAfterFinished is how long the controller keeps a request that
                  has succeeded or failed. It keeps one that Flux manages.
                format: int32
                minimum: 0
                type: integer
            required:
            - files
            - message
            - repoURL
            type: object
          status:
            default:
              observedGeneration: -1
            description: GitCommitRequestStatus is what became of a request.
            properties:
              completionTime:
                description: CompletionTime is when the controller saw the request
                  succeed or fail.
                format: date-time
                type: string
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
              message:
                description: Message says what was done, or what went wrong.
                type: string
              observedBranch:
                description: ObservedBranch is that of the pull request while one
                  is open.
                type: string
              observedGeneration:
                description: ObservedGeneration is the last generation that succeeded
                  or stalled.
                format: int64
                type: integer
              observedSHA:
                description: |-
                  ObservedSHA is the request's commit or, where it has none of its own,
                  the tip of ObservedBranch.
                type: string
              phase:
                description: Phase is Pending, Succeeded or Failed.
                enum:
                - Pending
                - Succeeded
                - Failed
                type: string
              pullRequestURL:
                description: PullRequestURL is set while a pull request is open.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
