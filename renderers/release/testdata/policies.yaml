# Every policy of an APIClass, on each type of API, with hosts of the user's.
apiVersion: openchoreo.dev/v1alpha1
kind: DataPlane
metadata: {name: default}
spec:
  secretStoreRef: {name: vault}
  gateway:
    publicVirtualHost: example.com
    organizationVirtualHost: corp.example.com
    public: {name: edge, namespace: gateways, httpsListener: tls, minTLSVersion: "1.3", proxyNamespace: envoy}
    organization: {name: inner, namespace: gateways}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Environment
metadata: {name: development}
spec:
  namespaceTemplate: "{{.project}}-{{.environment}}"
  gateway: {dnsPrefix: try, security: {remoteJwks: {uri: "https://id.example.com/keys"}}}
---
apiVersion: openchoreo.dev/v1alpha1
kind: SecretReference
metadata: {name: clients}
spec:
  data: [{secretKey: partner, remoteRef: {key: clients/partner}}]
---
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: guarded}
spec:
  restPolicy:
    defaults:
      authentication: {type: jwt, jwt: {issuer: "https://id.example.com", audience: [shop]}}
    public:
      authentication: {type: oauth2, oauth2: {tokenUrl: "https://id.example.com/token", scopes: [shop]}}
      rateLimit: {requests: 100, window: 10s}
      cors: {allowOrigins: ["https://*.example.com"], allowMethods: [GET], allowHeaders: [Authorization], exposeHeaders: [ETag], maxAge: 86400}
      security: {allowedIPs: [192.0.2.0/24], blockedIPs: [192.0.2.7], minTLSVersion: "1.2"}
      circuitBreaker: {enabled: true, maxConnections: 50, maxPendingRequests: 20, maxParallelRequests: 40, maxParallelRetries: 1}
      mediation:
        requestTransformations: [{type: setHeader, headers: {X-Edge: "yes"}}, {type: removeHeader, headerName: Cookie}]
        responseTransformations: [{type: addHeader, headers: {X-Served-By: shop}}]
  graphqlPolicy:
    defaults:
      authentication: {type: apikey, apikey: {header: X-Key, queryParam: key, secretName: clients}}
      security: {blockedIPs: ["2001:db8::/32"]}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: shop}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/shop:1"}
  workload:
    endpoints:
      http: {type: REST, port: 8080}
      rpc: {type: gRPC, port: 9000}
  service:
    apis:
      unexposed: {type: REST, rest: {backend: {port: 8080, basePath: /internal}}}
      orders:
        type: REST
        className: guarded
        rest:
          backend: {port: 8080, basePath: /v1}
          exposeLevels: [Organization, Public]
          operations:
            - {method: GET, path: "/orders/{id}", scopes: [read]}
            - {method: GET, path: /orders/export, exposeLevels: [Organization], scopes: [admin]}
      graph:
        type: GraphQL
        className: guarded
        graphql: {backend: {port: 8080, basePath: /graphql}, exposeLevels: [Public]}
      rpc:
        type: gRPC
        className: guarded
        grpc:
          backend: {port: 9000}
          exposeLevels: [Organization]
          operations:
            - {service: shop.v1.Cart}
            - {service: shop.v1.Cart, method: Purge, scopes: [admin]}
---
apiVersion: bindery.dev/v1alpha1
kind: BindingOverride
metadata: {name: shop}
spec:
  environment: development
  owner: {projectName: default, componentName: shop}
  hostnames: [api.shop.example]
