apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps/production
  targetNamespace: shop
  namePrefix: eu-
  nameSuffix: -v1
  components: [../extra]
  images: [{name: web, newName: example.com/web, newTag: "1.10"}]
  patches:
    - target: {kind: Deployment}
      patch: '- {op: add, path: /spec/minReadySeconds, value: 5}'
  postBuild:
    substitute: {REPLICAS: "3", REGION: eu-west, ENABLED: "yes"}
