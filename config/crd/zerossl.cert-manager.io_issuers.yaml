---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: issuers.zerossl.cert-manager.io
spec:
  group: zerossl.cert-manager.io
  names:
    categories:
    - bindery
    kind: Issuer
    listKind: IssuerList
    plural: issuers
    singular: issuer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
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
        description: Issuer signs the Certificates of its namespace.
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
            description: Spec is the account and its solvers.
            properties:
              apiKeySecretRef:
                description: APIKeySecretRef holds the account's API key.
                properties:
                  key:
                    description: Key is the entry that holds the value.
                    minLength: 1
                    type: string
                  name:
                    description: Name is the Secret's.
                    minLength: 1
                    type: string
                required:
                - key
                - name
                type: object
              server:
                description: Server takes the place of https://api.zerossl.com.
                pattern: ^https?://[^@?#]+$
                type: string
              solvers:
                description: |-
                  Solvers publish the CNAME records that ZeroSSL asks for. A name gets the
                  one that lists it, else that with its longest zone, else one without a selector.
                items:
                  description: Solver proves control of some names.
                  properties:
                    dns01:
                      description: DNS01 says where the records go. They are CNAME
                        records, despite the name.
                      properties:
                        route53:
                          description: Route53 is the only provider.
                          properties:
                            accessKeyID:
                              description: |-
                                AccessKeyID and SecretAccessKeySecretRef go together. The default is the
                                SDK's own chain, which a controller lends only with --allow-controller-identity.
                              type: string
                            hostedZoneID:
                              description: HostedZoneID defaults to the public zone
                                that holds the name.
                              type: string
                            region:
                              description: Region is the AWS SDK's region. The default
                                is the environment's, then us-east-1.
                              type: string
                            role:
                              description: Role is the ARN of a role to assume.
                              type: string
                            secretAccessKeySecretRef:
                              description: SecretAccessKeySecretRef holds the secret
                                of AccessKeyID.
                              properties:
                                key:
                                  description: Key is the entry that holds the value.
                                  minLength: 1
                                  type: string
                                name:
                                  description: Name is the Secret's.
                                  minLength: 1
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                          type: object
                      type: object
                    selector:
                      description: Selector limits the solver to some names. Without
                        one it is the default.
                      properties:
                        dnsNames:
                          description: DNSNames match exactly.
                          items:
                            type: string
                          type: array
                        dnsZones:
                          description: DNSZones match themselves and every name below
                            them.
                          items:
                            type: string
                          type: array
                      type: object
                  type: object
                type: array
              strictDomains:
                description: StrictDomains, if false, lets ZeroSSL add the www twin
                  of a name. The default is true.
                type: boolean
              validityDays:
                description: ValidityDays is 90, the default, or 365. A Certificate's
                  duration comes first.
                enum:
                - 90
                - 365
                format: int32
                type: integer
            required:
            - apiKeySecretRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status says whether ZeroSSL accepts the API key.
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
