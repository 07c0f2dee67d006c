apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../cronjob/base
  - job.yaml
