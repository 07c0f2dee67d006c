apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: source
spec:
  url: https://git.example.com/shop/source.git
  ref: {branch: main}
  secretRef: {name: git}
  interval: 1m
---
apiVersion: bindery.dev/v1alpha1
kind: Pipeline
metadata:
  name: shop
spec:
  interval: 10m
  serviceAccountName: pipeline
  source:
    ref: {kind: GitRepository, name: source}
  decryption:
    secretRef: {name: sops-age}
  outputs:
    - git:
        url: https://git.example.com/shop/deploy.git
        secretRef: {name: git}
