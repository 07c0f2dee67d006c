apiVersion: v1
kind: Service
metadata:
  name: cert-manager
  namespace: cert-manager
  labels:
    app.kubernetes.io/instance: cert-manager
    app.kubernetes.io/component: controller
spec:
  type: ClusterIP
  clusterIP: 10.96.0.11
  ports:
    - {name: http-metrics, port: 9402}
---
apiVersion: v1
kind: Service
metadata:
  name: cert-manager-webhook
  namespace: cert-manager
  labels:
    app.kubernetes.io/instance: cert-manager
    app.kubernetes.io/component: webhook
spec:
  type: ClusterIP
  clusterIP: 10.96.0.12
  ports:
    - {name: https, port: 443}
    - {name: metrics, port: 9402}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: cert-manager-webhook-x7k2p
  namespace: cert-manager
  labels:
    app.kubernetes.io/instance: cert-manager
    app.kubernetes.io/component: webhook
    kubernetes.io/service-name: cert-manager-webhook
addressType: IPv4
endpoints:
  - addresses: [10.244.0.7]
