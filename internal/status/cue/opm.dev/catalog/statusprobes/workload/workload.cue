// Package workload is the catalog of probes. Where Bindery has built-in health
// for a kind, its probe reports that, so that the two cannot disagree.
// The parameter name is any name in context.outputs.
package workload

import (
	"list"
	"strings"
	"time"

	"opm.dev/core"
)

_catalog: "opm.dev/catalog/statusprobes/workload@v0"

// #WorkloadReady is healthy when a Deployment, StatefulSet, DaemonSet,
// ReplicaSet or Pod has rolled out its current generation.
#WorkloadReady: core.#StatusProbe & {
	metadata: {apiVersion: _catalog, name: "WorkloadReady"}
	#params: close({name!: string})
	context: _

	let target = #params.name
	let found = context.health[target]
	result: [
		if found == _|_ {
			{healthy: false, phase: "unknown", message: "object \"\(target)\" not found"}
		},
		if found != _|_ if found.kind !~ "^(Deployment|StatefulSet|DaemonSet|ReplicaSet|Pod)$" {
			{healthy: false, phase: "unknown", message: "workload \"\(target)\" not found: that is a \(found.kind)"}
		},
		if found != _|_ {
			{healthy: found.phase == "healthy", phase: found.phase, message: found.message}
		},
	][0]
}

// #ConditionMet is healthy when an object has a condition with the given
// status, and that condition is about the object's current generation.
#ConditionMet: core.#StatusProbe & {
	metadata: {apiVersion: _catalog, name: "ConditionMet"}
	#params: close({
		name!:  string
		type:   *"Ready" | string
		status: *"True" | "False" | "Unknown"
	})
	context: _

	let target = #params.name
	let wanted = #params.type
	let object = context.outputs[target]
	let matching = [if object.status.conditions != _|_ for c in object.status.conditions if c.type == wanted {c}]
	let found = matching[0]
	result: {
		if object == _|_ {
			healthy: false
			phase:   "unknown"
			message: "object \"\(target)\" not found"
		}
		if object != _|_ if len(matching) == 0 {
			healthy: false
			phase:   "unknown"
			message: "\(target) has no condition \(wanted)"
		}
		if object != _|_ if len(matching) > 0 {
			let observed = [
				if found.observedGeneration != _|_ {found.observedGeneration},
				if object.status.observedGeneration != _|_ {object.status.observedGeneration},
			]
			let stale = len([if object.metadata.generation != _|_ for g in observed if g < object.metadata.generation {g}]) > 0
			healthy: !stale && found.status == #params.status
			if stale {
				phase:   "pending"
				message: "\(target) has not reported on generation \(object.metadata.generation)"
				conditions: [{type: wanted, status: "Unknown", reason: "Stale"}]
			}
			if !stale {
				if !healthy && found.status == "Unknown" {phase: "pending"}
				message: strings.Join(["\(target) has \(wanted)=\(found.status)", if found.message != _|_ {found.message}], ": ")
				conditions: [{type: wanted, status: found.status, if found.reason != _|_ {reason: found.reason}}]
			}
		}
	}
}

// #JobSucceeded is healthy when a Job is complete, and pending while it runs.
#JobSucceeded: core.#StatusProbe & {
	metadata: {apiVersion: _catalog, name: "JobSucceeded"}
	#params: close({name!: string})
	context: _

	result: (_builtIn & {in: {health: context.health, name: #params.name, kinds: ["Job"]}}).out
}

// #RouteAccepted is healthy when every parent has accepted the current
// generation of a Gateway API route, and its references resolve.
#RouteAccepted: core.#StatusProbe & {
	metadata: {apiVersion: _catalog, name: "RouteAccepted"}
	#params: close({name!: string})
	context: _

	let routes = ["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"]
	result: (_builtIn & {in: {health: context.health, name: #params.name, kinds: routes}}).out
}

// #CertificateValid is healthy when a cert-manager Certificate is ready and
// has not expired.
#CertificateValid: core.#StatusProbe & {
	metadata: {apiVersion: _catalog, name: "CertificateValid"}
	#params: close({name!: string})
	context: _

	let ready = _builtIn & {in: {health: context.health, name: #params.name, kinds: ["Certificate"]}}
	let notAfter = context.outputs[ready.keys[0]].status.notAfter
	result: [
		if ready.out.healthy if notAfter != _|_ if time.Parse(time.RFC3339, notAfter) <= context.now {
			{healthy: false, phase: "degraded", message: "\(#params.name) expired at \(notAfter)"}
		},
		ready.out,
	][0]
}

// #CRDsEstablished is healthy when the named CustomResourceDefinitions are
// established. With no names it takes all in the context, and needs one.
#CRDsEstablished: core.#StatusProbe & {
	metadata: {apiVersion: _catalog, name: "CRDsEstablished"}
	#params: close({names?: [...string]})
	context: _

	let crd = "CustomResourceDefinition"
	let wanted = [
		if #params.names != _|_ {#params.names},
		[for _, o in context.objects if o.kind != _|_ if o.kind == crd {o.metadata.name}],
	][0]
	let results = [for n in wanted {(_builtIn & {in: {health: context.health, name: n, kinds: [crd]}}).out}]
	let faults = [for r in results if !r.healthy {r}]
	result: {
		healthy: len(results) > 0 && len(faults) == 0
		details: established: len(results) - len(faults)
		if len(results) == 0 {
			phase:   "unknown"
			message: "no \(crd) found"
		}
		if len(faults) > 0 {
			phase: [for p in ["failed", "degraded", "unknown", "pending"] for f in faults if f.phase == p {p}][0]
			message: strings.Join([for f in faults {f.message}], "; ")
		}
	}
}

// _builtIn gives the built-in health of the object that has a name and one of
// some kinds, even where an object of another kind has that name too.
_builtIn: {
	in: {health: _, name: string, kinds: [...string]}
	keys: [
		for key in [in.name, for kind in in.kinds {"\(kind)/\(in.name)"}]
		if in.health[key] != _|_ if list.Contains(in.kinds, in.health[key].kind) {key},
	]
	out: {
		if len(keys) == 0 {
			healthy: false
			phase:   "unknown"
			message: "\(in.kinds[0]) \"\(in.name)\" not found"
		}
		if len(keys) > 0 {
			let found = in.health[keys[0]]
			healthy: found.phase == "healthy"
			phase:   found.phase
			message: "\(in.name): \(found.message)"
		}
	}
}
