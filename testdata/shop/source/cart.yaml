apiVersion: openchoreo.dev/v1alpha1
kind: Workload
metadata:
  name: cart
spec:
  owner: {projectName: shop, componentName: cart}
  containers:
    main:
      image: example.com/cart:1.0
  endpoints:
    grpc: {type: gRPC, port: 7070}
  connections:
    cache:
      type: api
      params: {componentName: cache, endpoint: redis}
      inject:
        env:
          - {name: CACHE_ADDR, value: "{{ .host }}:{{ .port }}"}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Service
metadata:
  name: cart
spec:
  owner: {projectName: shop, componentName: cart}
  workloadName: cart
