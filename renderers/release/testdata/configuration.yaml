# Every form of env, files and valueFrom, and an override.
apiVersion: openchoreo.dev/v1alpha1
kind: DataPlane
metadata: {name: default}
spec:
  gateway: {publicVirtualHost: example.com, organizationVirtualHost: corp.example.com}
  secretStoreRef: {name: vault}
  imagePullSecretRefs: [registry]
---
apiVersion: openchoreo.dev/v1alpha1
kind: SecretReference
metadata: {name: registry}
spec:
  template: {type: kubernetes.io/dockerconfigjson}
  data: [{secretKey: .dockerconfigjson, remoteRef: {key: registry}}]
---
apiVersion: openchoreo.dev/v1alpha1
kind: SecretReference
metadata: {name: database}
spec:
  refreshInterval: 5m
  data:
    - {secretKey: password, remoteRef: {key: shop/db, property: password, version: "2"}}
    - {secretKey: ca.pem, remoteRef: {key: shop/ca}}
---
apiVersion: openchoreo.dev/v1alpha1
kind: ConfigurationGroup
metadata: {name: settings}
spec:
  environmentGroups: [{name: early, environments: [development, staging]}]
  configurations:
    - key: level
      values: [{value: warn}, {environmentGroupRef: early, value: info}, {environment: development, value: debug}]
    - key: prompt
      values: [{value: "$(HOME) costs $$"}]
    - key: token
      values: [{vaultKey: shop/token}]
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: shop}
spec:
  owner: {projectName: default}
  workload:
    containers:
      main:
        image: registry.example.com/shop:1
        env:
          - {key: MODE, value: plain}
          - {key: LEVEL, valueFrom: {configurationGroupRef: {name: settings, key: level}}}
          - {key: PROMPT, valueFrom: {configurationGroupRef: {name: settings, key: prompt}}}
          - {key: TOKEN, valueFrom: {configurationGroupRef: {name: settings, key: token}}}
          - {key: PASSWORD, valueFrom: {secretRef: {name: database, key: password}}}
          - {key: THEIR_SECRET, valueFrom: {secretRef: {name: theirs, key: a}}}
          - {key: THEIR_CONFIG, valueFrom: {configurationGroupRef: {name: theirs, key: b}}}
        files:
          - {key: app.ini, mountPath: /etc/shop, value: "  indented\nyes\n"}
          - {key: level, mountPath: /etc/shop/level, valueFrom: {configurationGroupRef: {name: settings, key: level}}}
          - {key: ca.pem, mountPath: /etc/tls, valueFrom: {secretRef: {name: database, key: ca.pem}}}
  service: {replicas: 1}
---
apiVersion: bindery.dev/v1alpha1
kind: BindingOverride
metadata: {name: shop-development}
spec:
  environment: development
  owner: {projectName: default, componentName: shop}
  replicas: 3
  containers:
    main:
      env: [{key: MODE, value: overridden}]
      resources: {requests: {memory: 512Mi}}
