# Suspended and undeployed Claims.
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: shop}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    endpoints:
      http: {type: HTTP, port: 8080}
  service:
    apis:
      rest: {type: REST, rest: {backend: {port: 8080}, exposeLevels: [Public]}}
---
apiVersion: bindery.dev/v1alpha1
kind: BindingOverride
metadata: {name: shop}
spec:
  environment: development
  owner: {projectName: default, componentName: shop}
  releaseState: Suspend
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: report}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  scheduledTask: {cronSchedule: "0 3 * * *"}
---
apiVersion: bindery.dev/v1alpha1
kind: BindingOverride
metadata: {name: report}
spec:
  environment: development
  owner: {projectName: default, componentName: report}
  releaseState: Suspend
  cronSchedule: "@daily"
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: gone}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  service: {}
---
apiVersion: bindery.dev/v1alpha1
kind: BindingOverride
metadata: {name: gone}
spec:
  environment: development
  owner: {projectName: default, componentName: gone}
  releaseState: Undeploy
