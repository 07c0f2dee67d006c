---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: challenges.zerossl.cert-manager.io
spec:
  group: zerossl.cert-manager.io
  names:
    categories:
    - bindery
    kind: Challenge
    listKind: ChallengeList
    plural: challenges
    singular: challenge
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.certificateID
      name: Order
      priority: 1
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
          Challenge tracks the validation of one order, and removes its DNS records.
          The controller makes one for each approved CertificateRequest.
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
            description: Spec is the order.
            properties:
              certificateID:
                description: CertificateID is ZeroSSL's name for the order, once it
                  is placed.
                pattern: ^[A-Za-z0-9_-]+$
                type: string
              certificateRequestRef:
                description: CertificateRequestRef names the request, in the same
                  namespace.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: cannot be changed
                  rule: self == oldSelf
              issuerRef:
                description: IssuerRef is the request's issuer, kept to clean up once
                  the request is gone.
                properties:
                  kind:
                    description: Kind is Issuer or ClusterIssuer.
                    enum:
                    - Issuer
                    - ClusterIssuer
                    type: string
                  name:
                    description: Name is the issuer's.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - message: cannot be changed
                  rule: self == oldSelf
              request:
                description: Request is the request's CSR, in PEM. Only an order and
                  records that were made from it are touched.
                maxLength: 65536
                type: string
                x-kubernetes-validations:
                - message: cannot be changed
                  rule: self == oldSelf
              validationMethod:
                description: ValidationMethod is DNS.
                enum:
                - DNS
                type: string
              validationRecords:
                description: ValidationRecords are those that ZeroSSL asks for. They
                  are listed before they are published.
                items:
                  description: ValidationRecord is a CNAME record that proves control
                    of a name.
                  properties:
                    cnameName:
                      description: CNAMEName is the record's name.
                      type: string
                    cnameValue:
                      description: CNAMEValue is the record's target.
                      type: string
                    domain:
                      description: Domain is the certificate's name. It chooses the
                        solver.
                      type: string
                  required:
                  - cnameName
                  - cnameValue
                  - domain
                  type: object
                type: array
            required:
            - certificateRequestRef
            - issuerRef
            - request
            - validationMethod
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status says how far it is.
            properties:
              certificate:
                description: Certificate is the leaf and its intermediates in PEM,
                  once it is issued.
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
              failure:
                description: Failure says why the order was given up, if it was.
                type: string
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
