package catalog

import (
	"cmp"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
)

// Place is a field of an object.
type Place struct {
	Object api.Ref
	Field  string
}

// Claim is any kind of Claim in one shape, whether it stands alone or inside
// a Component.
type Claim struct {
	// Binding holds what the Claim itself gives to its Bindings.
	Binding Binding
	// Place is where the Claim's own fields are written.
	Place        Place
	WorkloadName string
	overrides    map[string]bool
}

// RunsWorkload reports whether the Claim is of a kind that needs a Workload.
func (c Claim) RunsWorkload() bool { return c.Binding.Kind != ProxyAPI && c.Binding.Kind != API }

// ClaimsOf returns the Claim that o is, or those that it holds.
func ClaimsOf(o api.Object) []Claim {
	var claims []Claim
	add := func(field string, owner openchoreo.Owner, claim Claim) {
		b := &claim.Binding
		b.Organization, b.ClaimName, b.Owner = o.GetNamespace(), o.GetName(), owner
		b.Labels, b.Annotations = o.GetLabels(), o.GetAnnotations()
		b.ClassName = cmp.Or(b.ClassName, DefaultName)
		claim.Place = Place{api.RefOf(o), field}
		if field != "spec" {
			claim.WorkloadName = cmp.Or(claim.WorkloadName, o.GetName())
		}
		claims = append(claims, claim)
	}
	switch o := o.(type) {
	case *openchoreo.Service:
		add("spec", o.Spec.Owner, serviceClaim(o.Spec.ServiceTemplate))
	case *openchoreo.WebApplication:
		add("spec", o.Spec.Owner, webClaim(o.Spec.WebApplicationTemplate))
	case *openchoreo.ScheduledTask:
		add("spec", o.Spec.Owner, taskClaim(o.Spec.ScheduledTaskTemplate))
	case *openchoreo.ProxyAPI:
		add("spec", o.Spec.Owner, proxyClaim(o.Spec.ProxyAPITemplate))
	case *openchoreo.API:
		add("spec", o.Spec.Owner, Claim{Binding: Binding{
			Kind: API, Version: o.Spec.Version, APIs: map[string]openchoreo.APIDefinition{"": o.Spec.APIDefinition},
			Placement: openchoreo.Placement{ClassName: o.Spec.ClassName, Environment: o.Spec.EnvironmentName, Probes: o.Spec.Probes},
		}})
	case *openchoreo.Component:
		owner := openchoreo.Owner{ProjectName: o.Spec.Owner.ProjectName, ComponentName: o.Name}
		if t := o.Spec.Service; t != nil {
			add("spec.service", owner, serviceClaim(*t))
		}
		if t := o.Spec.WebApplication; t != nil {
			add("spec.webApplication", owner, webClaim(*t))
		}
		if t := o.Spec.ScheduledTask; t != nil {
			add("spec.scheduledTask", owner, taskClaim(*t))
		}
		if t := o.Spec.ProxyAPI; t != nil {
			add("spec.proxyAPI", owner, proxyClaim(*t))
		}
	}
	return claims
}

func serviceClaim(t openchoreo.ServiceTemplate) Claim {
	return workloadClaim(t.WorkloadClaim, Binding{Kind: Service, Replicas: t.Replicas, APIs: t.APIs})
}

func webClaim(t openchoreo.WebApplicationTemplate) Claim {
	return workloadClaim(t.WorkloadClaim, Binding{Kind: WebApplication, Replicas: t.Replicas, Endpoint: t.Endpoint})
}

func taskClaim(t openchoreo.ScheduledTaskTemplate) Claim {
	return workloadClaim(t.WorkloadClaim, Binding{Kind: ScheduledTask, CronSchedule: t.CronSchedule})
}

func proxyClaim(t openchoreo.ProxyAPITemplate) Claim {
	return Claim{Binding: Binding{Kind: ProxyAPI, APIs: t.APIs, Placement: openchoreo.Placement{ClassName: t.ClassName, Probes: t.Probes}}}
}

func workloadClaim(t openchoreo.WorkloadClaim, b Binding) Claim {
	b.ClassName, b.Probes = t.ClassName, t.Probes
	return Claim{Binding: b, WorkloadName: t.WorkloadName, overrides: t.Overrides}
}
