apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: << .Name >>-staging
  namespace: flux-system
spec:
  sourceRef:
    kind: GitRepository
    name: << .Name >>-deploy
  path: ./environments/staging/manifests
  prune: true
  interval: 10m
