apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-commit-controller
rules:
  # delete ends a request's time to live.
  - apiGroups: [openchoreo.dev]
    resources: [gitcommitrequests]
    verbs: [get, list, watch, delete]
  - apiGroups: [openchoreo.dev]
    resources: [gitcommitrequests/status]
    verbs: [patch]
  # Credentials and signing keys, read by name and never cached.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bindery-commit-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-commit-controller}
subjects:
  - {kind: ServiceAccount, name: bindery-controller, namespace: bindery-system}
