# Two tracks side by side, and a Workload that two Claims share.
apiVersion: openchoreo.dev/v1alpha1
kind: Workload
metadata: {name: cart}
spec:
  owner: {projectName: default, componentName: cart}
  containers:
    main: {image: "registry.example.com/cart:2"}
  endpoints:
    http: {type: REST, port: 8080}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Service
metadata: {name: cart}
spec:
  owner: {projectName: default, componentName: cart}
  workloadName: cart
  apis:
    rest: {type: REST, rest: {backend: {port: 8080}, exposeLevels: [Organization]}}
---
apiVersion: openchoreo.dev/v1alpha1
kind: DeploymentTrack
metadata: {name: main}
spec:
  owner: {projectName: default, componentName: cart}
  default: true
---
apiVersion: openchoreo.dev/v1alpha1
kind: DeploymentTrack
metadata: {name: release-1.0}
spec:
  owner: {projectName: default, componentName: cart}
  image: registry.example.com/cart:1.0.7
---
apiVersion: openchoreo.dev/v1alpha1
kind: ScheduledTask
metadata: {name: sweep}
spec:
  owner: {projectName: default, componentName: sweep}
  workloadName: cart
  cronSchedule: "@hourly"
