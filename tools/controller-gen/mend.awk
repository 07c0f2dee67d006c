# Mends the schemas that Kubernetes' own types bring into a CRD, where no marker reaches.

# A gRPC probe's default would give a Binding another digest in the cluster than in Git.
/^ *default: ""$/ { next }

{ print }
