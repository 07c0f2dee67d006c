# What the CronJob and the Indexed Job share. Neither needs the CRDs or the
# controller. The namespace shop is the Pipeline's, and must exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - networkpolicy.yaml
configMapGenerator:
  - name: bindery-run
    namespace: shop
    files: [bindery.yaml]
