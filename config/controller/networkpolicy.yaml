# Artifacts are served with no login, so only Flux and Bindery may fetch them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bindery-controller
  namespace: bindery-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/part-of: bindery
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: flux-system
      ports:
        - port: http
    - ports:
        - port: https-metrics
        - port: healthz
---
# Flux's own policies admit only its namespace to its artifacts.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-bindery-controller
  namespace: flux-system
spec:
  podSelector:
    matchExpressions:
      - {key: app, operator: In, values: [source-controller, source-watcher]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: bindery-system
          podSelector:
            matchLabels:
              app.kubernetes.io/part-of: bindery
      ports:
        - port: 9090
    # Where Flux has no policies, this one would cut off its controllers and its metrics.
    - from:
        - podSelector: {}
    - ports:
        - port: 8080
