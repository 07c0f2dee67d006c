# Names that Kubernetes would refuse as they are.
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: 9.lives}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    containers:
      main:
        files:
          - {key: .env.local, mountPath: /etc/app, value: "A=1"}
    endpoints:
      An_Endpoint_With_A_Long_Name: {type: REST, port: 65535}
      rpc: {type: gRPC, port: 1}
  service:
    apis:
      Orders_V1: {type: REST, rest: {backend: {port: 65535}, exposeLevels: [Organization, Public]}}
      Orders_RPC: {type: gRPC, grpc: {backend: {port: 1}, exposeLevels: [Public]}}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: a-name-that-goes-on-for-much-longer-than-any-label-of-kubernetes-may-do-web}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    endpoints:
      http: {type: HTTP, port: 8080}
  webApplication: {}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: a-name-that-goes-on-for-much-longer-than-any-label-of-kubernetes-may-do-task}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  scheduledTask: {cronSchedule: "0 3 * * *"}
