apiVersion: openchoreo.dev/v1alpha1
kind: Workload
metadata:
  name: web
spec:
  owner: {projectName: shop, componentName: web}
  containers:
    main:
      image: example.com/web:1.0
  endpoints:
    http: {type: HTTP, port: 8080}
  connections:
    cart:
      type: api
      params: {componentName: cart, endpoint: grpc}
      inject:
        env:
          - {name: CART_ADDR, value: "{{ .host }}:{{ .port }}"}
---
apiVersion: openchoreo.dev/v1alpha1
kind: WebApplication
metadata:
  name: web
spec:
  owner: {projectName: shop, componentName: web}
  workloadName: web
