# Class templates for each type of Service, and for a CronJob.
apiVersion: openchoreo.dev/v1alpha1
kind: ServiceClass
metadata: {name: balanced}
spec:
  serviceTemplate: {type: LoadBalancer, externalTrafficPolicy: Local}
---
apiVersion: openchoreo.dev/v1alpha1
kind: ServiceClass
metadata: {name: headless}
spec:
  serviceTemplate: {clusterIP: None}
---
apiVersion: openchoreo.dev/v1alpha1
kind: WebApplicationClass
metadata: {name: on-nodes}
spec:
  deploymentTemplate:
    strategy:
      rollingUpdate: {maxUnavailable: 0, maxSurge: 50%}
    template:
      spec:
        initContainers: [{name: prepare, image: "registry.example.com/prepare:1"}]
  serviceTemplate: {type: NodePort}
---
apiVersion: openchoreo.dev/v1alpha1
kind: ScheduledTaskClass
metadata: {name: nightly}
spec:
  cronJobTemplate:
    schedule: "0 3 * * *"
    timeZone: Europe/Paris
    jobTemplate:
      spec:
        backoffLimit: 1
        template:
          spec: {restartPolicy: Never}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: dns}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    endpoints:
      tcp: {type: TCP, port: 53}
      udp: {type: UDP, port: 53}
  service: {className: balanced}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: peers}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    endpoints:
      http: {type: HTTP, port: 8080}
  service: {className: headless}
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: site}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    endpoints:
      http: {type: HTTP, port: 8080}
  webApplication: {className: on-nodes}
---
apiVersion: bindery.dev/v1alpha1
kind: BindingOverride
metadata: {name: site}
spec:
  environment: development
  owner: {projectName: default, componentName: site}
  hostnames: [example.com, "*.example.com"]
---
apiVersion: openchoreo.dev/v1alpha1
kind: Component
metadata: {name: report}
spec:
  owner: {projectName: default}
  source: {image: "registry.example.com/app:1"}
  workload:
    endpoints:
      http: {type: HTTP, port: 8080}
  scheduledTask: {className: nightly}
