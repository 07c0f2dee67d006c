apiVersion: bindery.dev/v1alpha1
kind: Pipeline
metadata:
  name: "<< .Name >>"
spec:
  source:
    dir: ./source
  decryption:
    ageKeyFile: ./age.key
  secrets:
    # Commit the source's Secrets encrypted, beside the Workloads that use them.
    # To keep them in a cloud, put gcp, aws, azure or vault in place of sops.
    - name: git
      from:
        secrets: {}
      store:
        sops:
          age: [<< .Recipient >>]
      prune: true
  certificates:
    # Issue and renew the Certificates that name these issuers.
    - issuers: [self-signed]
      environments: [development]
      store:
        sops:
          age: [<< .Recipient >>]
  outputs:
    - git:
        # A local repository to try things on. Put your own here, and in flux/.
        url: ./deploy.git
        branch: main
      # Also commit the Kubernetes objects, so that Flux alone can run them.
      manifests: true
