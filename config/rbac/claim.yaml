apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-claim-controller
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bindery-claim-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-claim-controller}
subjects:
  - {kind: ServiceAccount, name: bindery-controller, namespace: bindery-system}
