# A Class with a sidecar and ceilings, under a Workload that sets all it can.
apiVersion: openchoreo.dev/v1alpha1
kind: ServiceClass
metadata: {name: meshed}
spec:
  deploymentTemplate:
    strategy: {type: Recreate}
    template:
      metadata: {labels: {mesh: "on"}}
      spec:
        securityContext: {runAsNonRoot: true}
        volumes: [{name: scratch, emptyDir: {}}]
        containers:
          - name: main
            env: [{name: REGION, value: eu}, {name: LEVEL, value: info}]
            volumeMounts: [{name: scratch, mountPath: /tmp}]
            resources: {requests: {cpu: 100m}, limits: {cpu: "1", memory: 1Gi}}
          - name: proxy
            image: registry.example.com/proxy:3
            ports: [{name: proxy, containerPort: 15001}]
  serviceTemplate:
    ports: [{name: http, port: 8080, targetPort: 15001}]
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: shop}
spec:
  owner: {projectName: default}
  workload:
    serviceAccountName: shop
    containers:
      main:
        image: registry.example.com/shop:1
        command: [/shop]
        args: [serve]
        env: [{key: LEVEL, value: debug}, {key: EMPTY, value: ""}]
        resources: {requests: {memory: 256Mi}, limits: {cpu: 500m}}
        readinessProbe: {httpGet: {path: /ready, port: http}}
        livenessProbe: {grpc: {port: 9000}}
        startupProbe: {tcpSocket: {port: 8080}, failureThreshold: 30}
      indexer:
        image: registry.example.com/indexer:1
        livenessProbe: {exec: {command: [/alive]}}
    endpoints:
      http: {type: HTTP, port: 8080}
      rest: {type: REST, port: 8080}
      graph: {type: GraphQL, port: 8081}
      socket: {type: Websocket, port: 8082}
      rpc: {type: gRPC, port: 9000}
      dns-tcp: {type: TCP, port: 5353}
      dns-udp: {type: UDP, port: 5353}
  service:
    className: meshed
    apis:
      rest: {type: REST, rest: {backend: {port: 8080}, exposeLevels: [Public]}}
