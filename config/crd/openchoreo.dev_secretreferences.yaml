---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: secretreferences.openchoreo.dev
spec:
  group: openchoreo.dev
  names:
    categories:
    - bindery
    kind: SecretReference
    listKind: SecretReferenceList
    plural: secretreferences
    singular: secretreference
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SecretReference says where the keys of a secret live. It holds
          no value.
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
            description: SecretReferenceSpec becomes an ExternalSecret wherever it
              is used.
            properties:
              data:
                description: Data holds the keys of the Secret.
                items:
                  description: SecretData maps one key of the Secret to an entry of
                    the store.
                  properties:
                    remoteRef:
                      description: RemoteRef is required without SecretName.
                      properties:
                        decodingStrategy:
                          description: DecodingStrategy is Base64 for a value that
                            the store holds encoded.
                          type: string
                        key:
                          description: Key names the entry.
                          type: string
                        property:
                          description: Property picks one field of it.
                          type: string
                        version:
                          description: Version defaults to the latest.
                          type: string
                      required:
                      - key
                      type: object
                    secretKey:
                      description: SecretKey is the key in the Kubernetes Secret.
                      type: string
                  required:
                  - secretKey
                  type: object
                type: array
              digest:
                description: |-
                  Digest changes when a value does, which rolls the pods. A run takes it
                  from the source's ciphertext.
                type: string
              environment:
                description: |-
                  Environment limits the reference to one environment. It is then named
                  <secret>.<environment>, and wins there over one named <secret>. A run
                  records each secret that it syncs in this way.
                type: string
              refreshInterval:
                description: RefreshInterval defaults to 1h.
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 30s or 1h
                  rule: duration(self) >= duration('0s')
              secretName:
                description: |-
                  SecretName says that the secret is put in each namespace that uses it
                  under this name, so that no ExternalSecret is needed.
                type: string
              secretStoreRef:
                description: SecretStoreRef defaults to the DataPlane's.
                properties:
                  name:
                    description: Name is the ClusterSecretStore's.
                    type: string
                required:
                - name
                type: object
              template:
                description: Template shapes the Kubernetes Secret.
                properties:
                  metadata:
                    description: Metadata goes on the Secret.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations go on the Secret.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels go on the Secret.
                        type: object
                    type: object
                  type:
                    description: Type defaults to Opaque.
                    type: string
                type: object
            required:
            - data
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
