# Components that hold their Claims, and name their image or repository.
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: worker}
spec:
  owner: {projectName: default}
  source:
    image: registry.example.com/worker:1
    repository: {url: "https://git.example.com/worker", revision: {branch: main}, appPath: cmd}
  service: {replicas: 2}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: site}
spec:
  owner: {projectName: default}
  type: WebApplication
  source: {image: "registry.example.com/site:1"}
  workload:
    endpoints:
      http: {type: HTTP, port: 8080}
      admin: {type: HTTP, port: 9090}
  webApplication: {endpoint: http}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: report}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/report:1"}
  scheduledTask: {cronSchedule: "0 3 * * *"}
