apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations: {since: 2024-01-02, script: "${UNTOUCHED}"}
