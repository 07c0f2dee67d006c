# One organization, from its source to a running environment. Put your own
# repositories in, and create two Secrets in its namespace: git, with Flux's
# key names, and sops-age, with the key under age.agekey.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
  - tenant.yaml
  - pipeline.yaml
  - flux.yaml
