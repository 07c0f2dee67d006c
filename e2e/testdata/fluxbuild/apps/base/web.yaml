apiVersion: apps/v1
kind: Deployment
metadata:
  name: &name web
  annotations: {since: 2024-01-02, switch: "on", zone: "${REGION/-/_} é ${MISSING:=none}"}
spec:
  replicas: ${REPLICAS}
  paused: ${ENABLED}
  template:
    spec:
      containers:
        - name: *name
          image: web:1
          args: ["1.10", "", "  indented\nlines\n"]
          envFrom: [{configMapRef: {name: settings}}]
