# Policies at their limits, by themselves, and on external backends.
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: open}
spec:
  restPolicy:
    defaults:
      cors: {allowOrigins: ["*"], allowMethods: ["*"], allowHeaders: ["*"], maxAge: 0}
      rateLimit: {requests: 4294967295, window: 1h}
      circuitBreaker: {enabled: true}
      security: {requireTLS: true}
---
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: keyed}
spec:
  restPolicy:
    defaults:
      authentication: {type: apikey, apikey: {header: X-Key, secretName: clients}}
      security: {allowedIPs: ["2001:db8::1", 192.0.2.0/24]}
      rateLimit: {requests: 1, window: 1s}
      mediation:
        requestTransformations:
          - {type: addHeader, headers: {X-One: "1"}}
          - {type: setHeader, headers: {X-Two: "2"}}
          - {type: removeHeader, headerName: Cookie}
        responseTransformations:
          - {type: setHeader, headers: {X-Three: "3"}}
          - {type: removeHeader, headerName: Server}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: shop}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    endpoints:
      http: {type: REST, port: 8080}
      rpc: {type: gRPC, port: 9000}
  service:
    apis:
      open: {type: REST, className: open, rest: {backend: {port: 8080, basePath: /}, exposeLevels: [Public]}}
      graph:
        type: GraphQL
        graphql:
          backend: {port: 8080, basePath: /graphql}
          operations:
            - {method: POST, path: /, exposeLevels: [Organization]}
      rpc:
        type: gRPC
        className: keyed
        grpc:
          backend: {port: 9000}
          exposeLevels: [Public]
          operations:
            - {service: shop.v1.Cart, method: Get}
---
apiVersion: openchoreo.dev/v1alpha1
kind: ProxyAPIClass
metadata: {name: patient}
spec:
  timeout: 30h
---
apiVersion: openchoreo.dev/v1alpha1
kind: ProxyAPI
metadata: {name: partner}
spec:
  owner: {projectName: default, componentName: partner}
  className: patient
  apis:
    six: {type: REST, className: keyed, rest: {backend: {url: "http://[2001:db8::1]:8000"}, exposeLevels: [Public]}}
    rpc: {type: gRPC, className: keyed, grpc: {backend: {url: "http://rpc.example.net:9000"}, exposeLevels: [Public]}}
