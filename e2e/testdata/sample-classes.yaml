# Stand-ins for the APIClasses that OpenChoreo's samples expect in the cluster.
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: default-with-rate-limit}
spec:
  restPolicy:
    defaults:
      rateLimit: {requests: 10, window: 1m}
---
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: default-with-circuit-breaker}
spec:
  restPolicy:
    defaults:
      circuitBreaker: {enabled: true, maxConnections: 50}
---
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: default-with-cors}
spec:
  restPolicy:
    defaults:
      cors: {allowOrigins: ["https://app.example.com"], maxAge: 86400}
---
apiVersion: openchoreo.dev/v1alpha1
kind: APIClass
metadata: {name: default-with-jwt-auth}
spec:
  restPolicy:
    defaults:
      authentication:
        type: jwt
        jwt: {issuer: "https://id.example.com", jwks: "http://id.identity.svc.cluster.local:8090/jwks"}
