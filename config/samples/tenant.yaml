apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pipeline
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pipeline
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-pipeline}
subjects:
  - {kind: ServiceAccount, name: pipeline}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: flux
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: flux-bindings
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-bindings}
subjects:
  - {kind: ServiceAccount, name: flux}
---
# Leave this out with --no-source-platform.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: flux-platform
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-platform}
subjects:
  - {kind: ServiceAccount, name: flux}
