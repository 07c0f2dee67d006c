apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: cert-manager, namespace: cert-manager, generation: 1}
status:
  observedGeneration: 1
  conditions:
    - {type: Ready, status: "True", reason: InstallSucceeded, observedGeneration: 1}
