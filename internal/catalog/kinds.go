package catalog

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/bindery"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
)

const version = "v1alpha1"

// The kinds of Claim. Each has a Binding and a Class whose kind starts with it.
const (
	Service        = "Service"
	WebApplication = "WebApplication"
	ScheduledTask  = "ScheduledTask"
	ProxyAPI       = "ProxyAPI"
	API            = "API"
)

type kind struct {
	group string
	empty func() api.Object
}

func kindOf[T any, P interface {
	*T
	api.Object
}](group string) kind {
	return kind{group, func() api.Object { return P(new(T)) }}
}

func kinds() map[string]kind {
	const group = openchoreo.Group
	return map[string]kind{
		"Project":               kindOf[openchoreo.Project](group),
		"Component":             kindOf[openchoreo.Component](group),
		"DeploymentTrack":       kindOf[openchoreo.DeploymentTrack](group),
		"Workload":              kindOf[openchoreo.Workload](group),
		Service:                 kindOf[openchoreo.Service](group),
		WebApplication:          kindOf[openchoreo.WebApplication](group),
		ScheduledTask:           kindOf[openchoreo.ScheduledTask](group),
		ProxyAPI:                kindOf[openchoreo.ProxyAPI](group),
		API:                     kindOf[openchoreo.API](group),
		"ServiceBinding":        kindOf[openchoreo.ServiceBinding](group),
		"WebApplicationBinding": kindOf[openchoreo.WebApplicationBinding](group),
		"ScheduledTaskBinding":  kindOf[openchoreo.ScheduledTaskBinding](group),
		"ProxyAPIBinding":       kindOf[openchoreo.ProxyAPIBinding](group),
		"APIBinding":            kindOf[openchoreo.APIBinding](group),
		"ServiceClass":          kindOf[openchoreo.ServiceClass](group),
		"WebApplicationClass":   kindOf[openchoreo.WebApplicationClass](group),
		"ScheduledTaskClass":    kindOf[openchoreo.ScheduledTaskClass](group),
		"ProxyAPIClass":         kindOf[openchoreo.ProxyAPIClass](group),
		"APIClass":              kindOf[openchoreo.APIClass](group),
		"Environment":           kindOf[openchoreo.Environment](group),
		"DataPlane":             kindOf[openchoreo.DataPlane](group),
		"DeploymentPipeline":    kindOf[openchoreo.DeploymentPipeline](group),
		"ConfigurationGroup":    kindOf[openchoreo.ConfigurationGroup](group),
		"SecretReference":       kindOf[openchoreo.SecretReference](group),
		"BindingOverride":       kindOf[bindery.BindingOverride](bindery.Group),
	}
}

// IsPlatform reports whether o is of a kind that Bindings are rendered with.
func IsPlatform(o api.Object) bool {
	switch o.(type) {
	case *openchoreo.Project, *openchoreo.DeploymentPipeline, *openchoreo.Environment, *openchoreo.DataPlane,
		*openchoreo.ServiceClass, *openchoreo.WebApplicationClass, *openchoreo.ScheduledTaskClass,
		*openchoreo.ProxyAPIClass, *openchoreo.APIClass,
		*openchoreo.ConfigurationGroup, *openchoreo.SecretReference, *bindery.BindingOverride:
		return true
	}
	return false
}

func identify(o api.Object, ref api.Ref) {
	o.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{Group: ref.Group, Version: version, Kind: ref.Kind})
	o.SetNamespace(ref.Namespace)
	o.SetName(ref.Name)
}
