# Flux serves artifacts with no login, so this opens every namespace's to
# whoever can start a pod in shop. With source.git, leave it out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-bindery-run-shop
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
              kubernetes.io/metadata.name: shop
          podSelector:
            matchLabels:
              app.kubernetes.io/name: bindery-run
      ports:
        - port: 9090
    # Where Flux has no policies, this one would cut off its controllers and its metrics.
    - from:
        - podSelector: {}
    - ports:
        - port: 8080
