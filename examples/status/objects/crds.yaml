apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: certificaterequests.cert-manager.io
  labels: {app.kubernetes.io/instance: cert-manager}
status:
  conditions:
    - {type: NamesAccepted, status: "True"}
    - {type: Established, status: "True"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: certificates.cert-manager.io
  labels: {app.kubernetes.io/instance: cert-manager}
status:
  conditions:
    - {type: NamesAccepted, status: "True"}
    - {type: Established, status: "True"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: challenges.acme.cert-manager.io
  labels: {app.kubernetes.io/instance: cert-manager}
status:
  conditions:
    - {type: NamesAccepted, status: "True"}
    - {type: Established, status: "True"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterissuers.cert-manager.io
  labels: {app.kubernetes.io/instance: cert-manager}
status:
  conditions:
    - {type: NamesAccepted, status: "True"}
    - {type: Established, status: "True"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: issuers.cert-manager.io
  labels: {app.kubernetes.io/instance: cert-manager}
status:
  conditions:
    - {type: NamesAccepted, status: "True"}
    - {type: Established, status: "True"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: orders.acme.cert-manager.io
  labels: {app.kubernetes.io/instance: cert-manager}
status:
  conditions:
    - {type: NamesAccepted, status: "True"}
    - {type: Established, status: "True"}
