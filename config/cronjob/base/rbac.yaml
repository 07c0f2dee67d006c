apiVersion: v1
kind: ServiceAccount
metadata:
  name: bindery-run
  namespace: shop
---
# All that bindery.yaml refers to, and no more.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bindery-run
  namespace: shop
rules:
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories]
    resourceNames: [source]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [git, sops-age]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bindery-run
  namespace: shop
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: bindery-run}
subjects:
  - {kind: ServiceAccount, name: bindery-run, namespace: shop}
