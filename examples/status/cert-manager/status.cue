// cert-manager as a module that renders every object itself.
package certmanager

import (
	"opm.dev/catalog/statusprobes/workload"
	"opm.dev/core"
)

_crds: [
	"certificaterequests.cert-manager.io",
	"certificates.cert-manager.io",
	"challenges.acme.cert-manager.io",
	"clusterissuers.cert-manager.io",
	"issuers.cert-manager.io",
	"orders.acme.cert-manager.io",
]

_deployment: {apiVersion: "apps/v1", kind: "Deployment"}
_service: {apiVersion: "v1", kind: "Service"}

certManager: core.#Module & {
	metadata: {name: "cert-manager", namespace: "cert-manager"}

	#components: {
		controller: #resources: {
			controller: _deployment & {metadata: name: "cert-manager"}
			controllerService: _service & {metadata: name: "cert-manager"}
		}
		webhook: #resources: {
			webhook: _deployment & {metadata: name: "cert-manager-webhook"}
			webhookService: _service & {metadata: name: "cert-manager-webhook"}
		}
		cainjector: #resources: cainjector: _deployment & {metadata: name: "cert-manager-cainjector"}
		crds: #resources: {
			for name in _crds {
				(name): {apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition"}
			}
		}
	}

	#lookups: webhookPods: {
		apiVersion: "discovery.k8s.io/v1"
		kind:       "EndpointSlice"
		labels: "kubernetes.io/service-name": "cert-manager-webhook"
	}

	#status: {
		// Bindery does without this line; cue vet does not.
		context: _

		#probes: {
			controller: workload.#WorkloadReady & {#params: name: "controller"}
			webhook: workload.#WorkloadReady & {#params: name: "webhook"}
			cainjector: workload.#WorkloadReady & {#params: name: "cainjector"}
			crds: workload.#CRDsEstablished & {#params: names: _crds}
		}

		details: {
			ready:           controllerReady && webhookReady && cainjectorReady && #probes.crds.result.healthy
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
