# Two projects that call each other, and a task that calls inside its own.
apiVersion: openchoreo.dev/v1alpha1
kind: Project
metadata: {name: billing}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: cart}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/cart:1"}
  workload:
    endpoints:
      http: {type: HTTP, port: 80}
      admin: {type: TCP, port: 7000}
    connections:
      ledger:
        type: api
        params: {projectName: billing, componentName: ledger, endpoint: rpc}
        inject: {env: [{name: LEDGER, value: "{{.host}}:{{.port}}"}]}
  service: {}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: ledger}
spec:
  owner: {projectName: billing}
  source: {image: "registry.example.com/ledger:1"}
  workload:
    endpoints:
      rpc: {type: gRPC, port: 9000}
    connections:
      cart:
        type: api
        params: {projectName: default, componentName: cart, endpoint: http}
        inject: {env: [{name: CART, value: "{{.uri}}"}]}
  service: {}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: sweep}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/sweep:1"}
  workload:
    connections:
      cart:
        type: api
        params: {componentName: cart, endpoint: admin}
        inject: {env: [{name: CART, value: "{{.uri}}"}]}
  scheduledTask: {cronSchedule: "*/5 * * * *"}
