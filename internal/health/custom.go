package health

import (
	"cmp"
	"slices"
	"strings"
)

const gatewayGroup = "gateway.networking.k8s.io"

// conventional judges a kind without rules of its own, by the conventions that
// Kubernetes, Flux, cert-manager and the Gateway API share.
func (o object) conventional() Result {
	group := o.GroupVersionKind().Group
	status, _ := o.field("status").(map[string]any)
	switch {
	case o.field("spec", "suspend") == true || o.field("spec", "paused") == true:
		return Result{Pending, "Suspended", "is suspended"}
	case status["parents"] != nil:
		return o.attached(o.list("status", "parents"))
	case status["ancestors"] != nil:
		return o.attached(o.list("status", "ancestors"))
	case len(status) > 0 && (group == gatewayGroup || group == "gateway.envoyproxy.io"):
		return o.gateway()
	}
	byPhase, hasPhase := o.byPhase()
	if result, ok := o.byConditions(); ok && hasPhase {
		return worstOf(result, byPhase)
	} else if ok {
		return result
	} else if hasPhase {
		return byPhase
	}
	if c, ok := o.conditions().with("Accepted", "False"); ok {
		return c.as(Degraded)
	}
	if o.allStale(o.conditions()) {
		return o.stale()
	}
	// These always come to a Ready condition, whatever else they write first.
	owesReady := strings.HasSuffix(group, ".toolkit.fluxcd.io") || group == "cert-manager.io" || group == "external-secrets.io"
	if o.reportsStatus() && (len(status) == 0 || owesReady || len(status) == 1 && status["conditions"] != nil && len(o.conditions()) == 0) {
		return noStatus()
	}
	return Result{Healthy, "Exists", "exists"}
}

// byPhase reads the one word in which some controllers sum up, if it is not a good one.
func (o object) byPhase() (Result, bool) {
	phase := cmp.Or(o.text("status", "phase"), o.text("status", "state"), o.text("status", "health", "status"))
	message := cmp.Or(o.text("status", "message"), "its phase is "+phase)
	switch strings.ToLower(phase) {
	case "failed", "error", "errored", "invalid", "expired":
		return Result{Failed, phase, message}, true
	case "degraded", "missing":
		return Result{Degraded, phase, message}, true
	case "pending", "progressing", "processing", "provisioning", "paused", "terminating":
		return Result{Pending, phase, message}, true
	}
	return Result{}, false
}

func (o object) byConditions() (Result, bool) {
	all := o.conditions()
	ready, hasReady := all.with("Ready", "")
	if !hasReady {
		ready, hasReady = all.with("Available", "")
	}
	if hasReady && o.isStale(ready.ObservedGeneration) {
		return o.stale(), true
	}
	for _, sign := range []struct {
		condition, status string
		phase             Phase
	}{{"Stalled", "True", Failed}, {"Failed", "True", Failed}, {"Degraded", "True", Degraded}, {"Synced", "False", Degraded}, {"Issuing", "True", Pending}} {
		if c, ok := all.with(sign.condition, sign.status); ok && !o.isStale(c.ObservedGeneration) {
			return c.as(sign.phase), true
		}
	}
	result := ready.verdict()
	if ready.Type == "Available" && ready.Status != "True" {
		result.Phase = Pending
	}
	// Flux goes on reconciling after a failure, which must not hide it.
	if c, ok := all.with("Reconciling", "True"); ok && result.Phase != Degraded {
		return c.as(Pending), true
	}
	return result, hasReady
}

// reportsStatus says whether a missing status is one that has yet to come. It
// is for a custom resource, unless the kind is known to be plain configuration.
func (o object) reportsStatus() bool {
	kind := o.GroupVersionKind()
	switch kind.Group {
	case "apiregistration.k8s.io", "snapshot.storage.k8s.io":
		return !strings.HasSuffix(kind.Kind, "Class")
	case gatewayGroup:
		return kind.Kind != "ReferenceGrant"
	case "gateway.envoyproxy.io":
		return kind.Kind != "HTTPRouteFilter" && kind.Kind != "EnvoyProxy"
	case "source.toolkit.fluxcd.io":
		return kind.Kind != "HelmRepository" || o.text("spec", "type") != "oci"
	case "notification.toolkit.fluxcd.io":
		return kind.Kind == "Receiver"
	case "monitoring.coreos.com":
		return slices.Contains([]string{"Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"}, kind.Kind)
	case "openchoreo.dev":
		return strings.HasSuffix(kind.Kind, "Binding")
	case "bindery.dev":
		return kind.Kind == "Pipeline"
	case "generators.external-secrets.io", "networking.istio.io", "security.istio.io", "traefik.io":
		return false
	}
	return strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io")
}
