apiVersion: openchoreo.dev/v1alpha1
kind: Project
metadata:
  name: shop
