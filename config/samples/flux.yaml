apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: deploy
spec:
  url: https://git.example.com/shop/deploy.git
  ref: {branch: main}
  secretRef: {name: git}
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: platform
spec:
  serviceAccountName: flux
  sourceRef: {kind: GitRepository, name: deploy}
  path: ./platform
  prune: true
  interval: 10m
---
# Add one of these for each environment.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: development
spec:
  serviceAccountName: flux
  dependsOn:
    - name: platform
  sourceRef: {kind: GitRepository, name: deploy}
  path: ./environments/development/bindings
  prune: true
  wait: true
  timeout: 5m
  interval: 10m
