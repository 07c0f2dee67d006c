apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-zerossl-controller
rules:
  - apiGroups: [zerossl.cert-manager.io]
    resources: [issuers, clusterissuers]
    verbs: [get, list, watch]
  - apiGroups: [zerossl.cert-manager.io]
    resources: [challenges]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [zerossl.cert-manager.io]
    resources: [issuers/status, clusterissuers/status, challenges/status]
    verbs: [patch]
  # patch is for the annotation with the order's ID.
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests]
    verbs: [get, list, watch, patch]
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests/status]
    verbs: [patch]
  # An issuer is checked again when its Secret changes. The watch asks for metadata alone.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bindery-zerossl-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-zerossl-controller}
subjects:
  - {kind: ServiceAccount, name: bindery-controller, namespace: bindery-system}
---
# Lets cert-manager's built-in approver approve every request for these issuers.
# Delete the binding where approver-policy decides.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-zerossl-approver
rules:
  # cert-manager's webhook asks for these very names; the star is not RBAC's wildcard.
  - apiGroups: [cert-manager.io]
    resources: [signers]
    verbs: [approve]
    resourceNames: ["issuers.zerossl.cert-manager.io/*", "clusterissuers.zerossl.cert-manager.io/*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bindery-zerossl-approver
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bindery-zerossl-approver}
subjects:
  - {kind: ServiceAccount, name: cert-manager, namespace: cert-manager}
