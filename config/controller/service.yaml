apiVersion: v1
kind: Service
metadata:
  name: bindery-controller
  namespace: bindery-system
  labels:
    app.kubernetes.io/name: bindery-controller
spec:
  selector:
    app.kubernetes.io/name: bindery-controller
  ports:
    - {name: http, port: 80, targetPort: http}
    - {name: https-metrics, port: 8443, targetPort: https-metrics}
