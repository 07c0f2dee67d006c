---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: apiclasses.openchoreo.dev
spec:
  group: openchoreo.dev
  names:
    categories:
    - bindery
    kind: APIClass
    listKind: APIClassList
    plural: apiclasses
    singular: apiclass
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: APIClass holds the policies that the gateways enforce on an API.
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
            description: |-
              APIClassSpec holds the policies for each type of API. A type without its
              own takes RESTPolicy, so that changing an API's type cannot open it.
            properties:
              constraints:
                description: Constraints apply to every Binding with an API of this
                  Class.
                items:
                  description: Constraint is a rule on what a Binding renders to,
                    overrides included.
                  properties:
                    message:
                      description: Message tells a developer what to do about a violation.
                      type: string
                    name:
                      type: string
                    rule:
                      description: |-
                        Rule is CUE that the rendered result must already satisfy, such as
                        "replicas: <=10".
                      type: string
                  required:
                  - name
                  - rule
                  type: object
                type: array
              graphqlPolicy:
                description: |-
                  LevelPolicies holds a policy for each exposure level. A level's policy is
                  merged over Defaults field by field; lists replace.
                properties:
                  defaults:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                  organization:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                  public:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                type: object
              grpcPolicy:
                description: |-
                  LevelPolicies holds a policy for each exposure level. A level's policy is
                  merged over Defaults field by field; lists replace.
                properties:
                  defaults:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                  organization:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                  public:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                type: object
              probes:
                description: Probes apply to every Binding with an API of this Class.
                items:
                  description: |-
                    Probe is a test of a Binding's live objects. It adds to their built-in
                    health, and cannot make up for it.
                  properties:
                    cue:
                      description: |-
                        CUE is the body of a status probe, such as
                        "result: healthy: context.outputs.deployment.status.readyReplicas >= 2".
                      type: string
                    name:
                      type: string
                  required:
                  - cue
                  - name
                  type: object
                type: array
              restPolicy:
                description: |-
                  LevelPolicies holds a policy for each exposure level. A level's policy is
                  merged over Defaults field by field; lists replace.
                properties:
                  defaults:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                  organization:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                  public:
                    description: APIPolicy is what a gateway enforces on one route.
                    properties:
                      authentication:
                        description: Authentication says how callers prove who they
                          are.
                        properties:
                          apikey:
                            description: APIKey says where callers send their key,
                              and which keys are valid.
                            properties:
                              header:
                                type: string
                              queryParam:
                                type: string
                              secretName:
                                description: SecretName names a Secret or SecretReference
                                  with a key for each client.
                                type: string
                            type: object
                          jwt:
                            description: JWT says which tokens are valid.
                            properties:
                              audience:
                                items:
                                  type: string
                                type: array
                              issuer:
                                type: string
                              jwks:
                                description: JWKS is the URL of the signing keys.
                                  It defaults to the Environment's.
                                type: string
                            required:
                            - issuer
                            type: object
                          oauth2:
                            description: OAuth2 holds the scopes that every token
                              needs.
                            properties:
                              scopes:
                                items:
                                  type: string
                                type: array
                              tokenUrl:
                                description: TokenURL tells callers where to get a
                                  token. It annotates the route.
                                type: string
                            type: object
                          type:
                            description: Type is jwt, apikey, or oauth2, whose tokens
                              are checked as JWTs.
                            type: string
                        required:
                        - type
                        type: object
                      circuitBreaker:
                        description: CircuitBreaker caps the load on a backend.
                        properties:
                          enabled:
                            type: boolean
                          maxConnections:
                            format: int32
                            type: integer
                          maxParallelRequests:
                            format: int32
                            type: integer
                          maxParallelRetries:
                            format: int32
                            type: integer
                          maxPendingRequests:
                            format: int32
                            type: integer
                        required:
                        - enabled
                        type: object
                      cors:
                        description: CORS says which other sites' pages may call the
                          API.
                        properties:
                          allowHeaders:
                            items:
                              type: string
                            type: array
                          allowMethods:
                            items:
                              type: string
                            type: array
                          allowOrigins:
                            items:
                              type: string
                            type: array
                          exposeHeaders:
                            items:
                              type: string
                            type: array
                          maxAge:
                            description: MaxAge is in seconds.
                            format: int32
                            type: integer
                        type: object
                      mediation:
                        description: Mediation changes headers on the way in and out.
                        properties:
                          requestTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                          responseTransformations:
                            items:
                              description: Transformation changes headers.
                              properties:
                                headerName:
                                  description: HeaderName is the header to remove.
                                  type: string
                                headers:
                                  additionalProperties:
                                    type: string
                                  description: Headers holds the names and values
                                    to add or set.
                                  type: object
                                type:
                                  description: Type is addHeader, setHeader or removeHeader.
                                  type: string
                              required:
                              - type
                              type: object
                            type: array
                        type: object
                      rateLimit:
                        description: RateLimit caps the requests that each gateway
                          replica lets through.
                        properties:
                          requests:
                            format: int64
                            type: integer
                          window:
                            description: Window is a duration such as 1s, 1m, 1h or
                              24h.
                            type: string
                        required:
                        - requests
                        - window
                        type: object
                      security:
                        description: Security limits where requests come from and
                          how.
                        properties:
                          allowedIPs:
                            description: AllowedIPs, if set, are the only addresses
                              or ranges let through.
                            items:
                              type: string
                            type: array
                          blockedIPs:
                            description: BlockedIPs are refused, even inside AllowedIPs.
                            items:
                              type: string
                            type: array
                          minTLSVersion:
                            description: MinTLSVersion is checked against what the
                              DataPlane declares.
                            type: string
                          requireTLS:
                            description: RequireTLS attaches the route to the Gateway's
                              HTTPS listener alone.
                            type: boolean
                        type: object
                    type: object
                type: object
            type: object
        type: object
    served: true
    storage: true
