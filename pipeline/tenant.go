package pipeline

// Tenant confines a run whose Pipeline and source are not those of whoever
// runs the process. The zero value allows the least: no local path, nothing
// outside the Pipeline's namespace, and none of the process's keys or logins.
type Tenant struct {
	// CrossNamespaceRefs allows references to Flux objects in other namespaces.
	CrossNamespaceRefs bool
	// ProcessKeys allows the SOPS keys in the process's variables and files.
	ProcessKeys bool
	// ProcessIdentity allows the process's cloud, Vault, Git and registry logins.
	ProcessIdentity bool
	// NoSourcePlatform stops the source from defining Classes, Environments and
	// DataPlanes, which are then read from the cluster.
	NoSourcePlatform bool
}
