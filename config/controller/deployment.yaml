apiVersion: v1
kind: ServiceAccount
metadata:
  name: bindery-controller
  namespace: bindery-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bindery-controller
  namespace: bindery-system
  labels:
    app.kubernetes.io/name: bindery-controller
spec:
  # Artifacts are served from the leader's own volume, so only the leader is
  # ready, and a rolling update would never end. Scale out with shards.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: bindery-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bindery-controller
        app.kubernetes.io/part-of: bindery
    spec:
      serviceAccountName: bindery-controller
      terminationGracePeriodSeconds: 40
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: bindery
          imagePullPolicy: IfNotPresent
          args:
            - controller
            - --enable-leader-election
            - --log-level=info
            - --storage-path=/data
            - --storage-adv-addr=bindery-controller.$(RUNTIME_NAMESPACE).svc.cluster.local.
          env:
            - name: RUNTIME_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
          ports:
            - {name: http, containerPort: 9090}
            - {name: https-metrics, containerPort: 8443}
            - {name: healthz, containerPort: 9440}
          livenessProbe:
            httpGet: {path: /healthz, port: healthz}
          readinessProbe:
            httpGet: {path: /readyz, port: healthz}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
