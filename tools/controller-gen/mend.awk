# Mends the schemas that Kubernetes' own types bring into a CRD, where no marker reaches.

# A gRPC probe's default would give a Binding another digest in the cluster than in Git.
/^ *default: ""$/ { next }

# A value that the API server takes and Go cannot decode stops the cache of its
# kind for every namespace. A quantity's exponent is a small whole number.
/^ *pattern: .*KMGTPE/ { sub(/\(\[eE\].*/, "([eE](\\+|-)?[0-9]{1,2}))?$") }

{ print }

# A probe's port must fit its type.
/Name must be an IANA_SVC_NAME\.$/ {
	indent = substr($0, 3, index($0, "Name") - 3)
	print indent "maximum: 65535"
	print indent "minimum: 1"
}
