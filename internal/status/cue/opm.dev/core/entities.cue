package core

#Metadata: {
	apiVersion?: string
	// By default, the name of the field that holds the entity.
	name?:    #NameType
	version?: string
	// Where resources that name no namespace are, here and below.
	namespace?:   string
	description?: string
	labels?:      #LabelsAnnotationsType
	annotations?: #LabelsAnnotationsType
}

// #Lookup finds objects that an entity reads but does not render.
#Lookup: {
	kind!:       string
	apiVersion?: string
	// By default the entity's, or else all.
	namespace?: string
	name?:      string
	// An object must have all of these.
	labels?: #LabelsAnnotationsType
}

#Component: {
	apiVersion: "opm.dev/core/v0"
	kind:       "Component"
	metadata:   #Metadata
	values?: {...}
	// The objects that it renders. Each is found by its apiVersion, kind,
	// metadata.namespace and metadata.name, which by default is the key.
	#resources: [string]: {...}
	#lookups: [string]: #Lookup
	status: #Status
}

#Module: {
	apiVersion: "opm.dev/core/v0"
	kind:       "Module"
	metadata:   #Metadata
	values?: {...}
	#components: [string]: #Component
	#lookups: [string]:    #Lookup
	#status: #Status
}

#Bundle: {
	apiVersion: "opm.dev/core/v0"
	kind:       "Bundle"
	metadata:   #Metadata
	values?: {...}
	#modules: [string]: #Module
	#lookups: [string]: #Lookup
	#status: #Status
}
