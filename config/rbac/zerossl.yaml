apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-zerossl-controller
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bindery-zerossl-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-zerossl-controller}
subjects:
  - {kind: ServiceAccount, name: bindery-controller, namespace: bindery-system}
