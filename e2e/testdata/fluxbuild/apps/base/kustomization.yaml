resources: [web.yaml]
configMapGenerator:
  - {name: settings, literals: ["region=${REGION}", "literal=$${REGION}"]}
