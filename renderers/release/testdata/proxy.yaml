# External backends, and a standalone API in front of a Service.
apiVersion: openchoreo.dev/v1alpha1
kind: ProxyAPIClass
metadata: {name: patient}
spec: {timeout: 90500ms}
---
apiVersion: openchoreo.dev/v1alpha1
kind: ProxyAPI
metadata: {name: partner}
spec:
  owner: {projectName: default, componentName: partner}
  className: patient
  apis:
    rates: {type: REST, rest: {backend: {url: "https://rates.example.net/api", basePath: /v3}, exposeLevels: [Public]}}
    legacy: {type: REST, rest: {backend: {url: "http://192.0.2.10:8000"}, exposeLevels: [Organization]}}
    rpc: {type: gRPC, grpc: {backend: {url: "https://rpc.example.net"}, exposeLevels: [Organization]}}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: books}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/books:1"}
  workload:
    endpoints:
      http: {type: REST, port: 8080}
    connections:
      rates:
        type: api
        params: {componentName: partner, endpoint: rates}
        inject: {env: [{name: RATES, value: "{{.url}}"}]}
  service: {}
---
apiVersion: openchoreo.dev/v1alpha1
kind: API
metadata: {name: books-v2}
spec:
  owner: {projectName: default, componentName: books}
  version: v2
  type: REST
  rest: {backend: {port: 8080, basePath: /shelf}, exposeLevels: [Public]}
---
apiVersion: openchoreo.dev/v1alpha1
kind: APIBinding
metadata: {name: books-v2}
spec: {apiName: books-v2, apiClassName: limited, environmentName: development}
---
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: limited}
spec:
  restPolicy: {defaults: {rateLimit: {requests: 100, window: 24h}}}
