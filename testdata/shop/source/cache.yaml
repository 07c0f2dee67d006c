apiVersion: openchoreo.dev/v1alpha1
kind: Workload
metadata:
  name: cache
spec:
  owner: {projectName: shop, componentName: cache}
  containers:
    main:
      image: example.com/cache:1.0
  endpoints:
    redis: {type: TCP, port: 6379}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Service
metadata:
  name: cache
spec:
  owner: {projectName: shop, componentName: cache}
  workloadName: cache
