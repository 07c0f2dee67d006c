---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: configurationgroups.openchoreo.dev
spec:
  group: openchoreo.dev
  names:
    categories:
    - bindery
    kind: ConfigurationGroup
    listKind: ConfigurationGroupList
    plural: configurationgroups
    singular: configurationgroup
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ConfigurationGroup holds values that differ between environments.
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
            description: ConfigurationGroupSpec holds the keys of a group.
            properties:
              configurations:
                description: Configurations holds the keys and their values.
                items:
                  description: Configuration is one key with its values.
                  properties:
                    key:
                      description: Key is what a configurationGroupRef names.
                      type: string
                    values:
                      description: Values holds the key's value in each environment.
                      items:
                        description: |-
                          ConfigurationValue is a key's value in an environment, in a group of them,
                          or, with neither set, in all others. The most specific one wins.
                        properties:
                          environment:
                            description: Environment limits the value to one environment.
                            type: string
                          environmentGroupRef:
                            description: EnvironmentGroupRef limits it to one of the
                              environmentGroups.
                            type: string
                          value:
                            description: Value is plain text, and so not for secrets.
                            type: string
                          vaultKey:
                            description: VaultKey names an entry of the DataPlane's
                              secret store in place of Value.
                            type: string
                        type: object
                      type: array
                  required:
                  - key
                  - values
                  type: object
                type: array
              environmentGroups:
                description: EnvironmentGroups name the environments that share values.
                items:
                  description: EnvironmentGroup names several environments that share
                    values.
                  properties:
                    environments:
                      description: Environments are the members.
                      items:
                        type: string
                      type: array
                    name:
                      description: Name is what an environmentGroupRef names.
                      type: string
                  required:
                  - environments
                  - name
                  type: object
                type: array
            required:
            - configurations
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
