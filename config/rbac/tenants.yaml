# Roles for tenants. Bind the first three with a RoleBinding, in one namespace.

# For a Pipeline's service account.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-pipeline
rules:
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets, externalartifacts]
    verbs: [get]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get]
  # For --no-source-platform.
  - apiGroups: [openchoreo.dev]
    resources: [serviceclasses, webapplicationclasses, scheduledtaskclasses, proxyapiclasses, apiclasses, environments, dataplanes]
    verbs: [list]
---
# For the account with which Flux applies bindings/ and platform/. It leaves
# out Classes, Environments and DataPlanes, which bindery-platform adds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-bindings
rules:
  - apiGroups: [openchoreo.dev]
    resources:
      [servicebindings, webapplicationbindings, scheduledtaskbindings, proxyapibindings, apibindings,
       projects, deploymentpipelines, configurationgroups, secretreferences]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [bindery.dev]
    resources: [bindingoverrides]
    verbs: [get, list, watch, create, update, patch, delete]
---
# For whoever decides how and where an organization's workloads run.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-platform
rules:
  - apiGroups: [openchoreo.dev]
    resources: [serviceclasses, webapplicationclasses, scheduledtaskclasses, proxyapiclasses, apiclasses, environments, dataplanes]
    verbs: [get, list, watch, create, update, patch, delete]
---
# Whoever may view a namespace may view these too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bindery-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [bindery.dev]
    resources: [pipelines, bindingoverrides]
    verbs: [get, list, watch]
  - apiGroups: [openchoreo.dev]
    resources:
      [projects, components, deploymenttracks, workloads, services, webapplications, scheduledtasks, proxyapis, apis,
       servicebindings, webapplicationbindings, scheduledtaskbindings, proxyapibindings, apibindings, releases,
       serviceclasses, webapplicationclasses, scheduledtaskclasses, proxyapiclasses, apiclasses,
       environments, dataplanes, deploymentpipelines, configurationgroups, secretreferences, gitcommitrequests]
    verbs: [get, list, watch]
  - apiGroups: [zerossl.cert-manager.io]
    resources: [issuers, challenges]
    verbs: [get, list, watch]
