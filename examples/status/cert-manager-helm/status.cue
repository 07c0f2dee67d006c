// cert-manager as a module that renders only a HelmRelease, and looks up what
// Helm made of it.
package certmanager

import (
	"opm.dev/catalog/statusprobes/workload"
	"opm.dev/core"
)

certManager: core.#Module & {
	metadata: {name: "cert-manager", namespace: "cert-manager"}

	#components: chart: #resources: release: {
		apiVersion: "helm.toolkit.fluxcd.io/v2"
		kind:       "HelmRelease"
		metadata: name: "cert-manager"
	}

	#lookups: {
		[string]: labels: "app.kubernetes.io/instance": "cert-manager"
		for part in ["controller", "webhook", "cainjector"] {
			(part): {apiVersion: "apps/v1", kind: "Deployment", labels: "app.kubernetes.io/component": part}
		}
		for part in ["controller", "webhook"] {
			"\(part)Service": {apiVersion: "v1", kind: "Service", labels: "app.kubernetes.io/component": part}
		}
		webhookPods: {apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice", labels: "app.kubernetes.io/component": "webhook"}
		crds: {apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition"}
	}

	#status: {
		// Bindery does without this line; cue vet does not.
		context: _

		#probes: {
			release: workload.#ConditionMet & {#params: name: "release"}
			controller: workload.#WorkloadReady & {#params: name: "controller"}
			webhook: workload.#WorkloadReady & {#params: name: "webhook"}
			cainjector: workload.#WorkloadReady & {#params: name: "cainjector"}
			crds: workload.#CRDsEstablished
		}

		details: {
			ready:           releaseReady && controllerReady && webhookReady && cainjectorReady && #probes.crds.result.healthy
			releaseReady:    #probes.release.result.healthy
			controllerReady: #probes.controller.result.healthy
			webhookReady:    #probes.webhook.result.healthy
			cainjectorReady: #probes.cainjector.result.healthy
			establishedCRDs: #probes.crds.result.details.established
			// By name, not by address: the webhook's certificate is for the name.
			webhookEndpoint: "https://\(_webhook.host):\(_webhook.port)"
			metricsEndpoint: "http://\(_controller.host):\(_controller.port)/metrics"
			// No Service exposes the health port, so this is a Pod behind one.
			if len(_pods) > 0 {
				healthEndpoint: "http://\(_pods[0]):\(_healthPorts[0])/healthz"
			}
		}
		_webhook: _address & {service: context.outputs.webhookService}
		_controller: _address & {service: context.outputs.controllerService}
		_pods: [
			for slice in context.lookups.webhookPods if slice.addressType == "IPv4" && slice.endpoints != null
			for endpoint in slice.endpoints {endpoint.addresses[0]},
		]
		_healthPorts: [
			for p in context.outputs.webhook.spec.template.spec.containers[0].ports
			if p.name == "healthcheck" {p.containerPort},
		]
	}
}

_address: {
	service: _
	host:    "\(service.metadata.name).\(service.metadata.namespace).svc"
	port:    service.spec.ports[0].port
}
