package catalog

import (
	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
)

// Rules is the CUE that an object applies to the Bindings that use it.
type Rules struct {
	Constraints []openchoreo.Constraint
	Probes      []openchoreo.Probe
}

// RulesOf returns the rules of a Class or an Environment. Any other object has none.
func RulesOf(o api.Object) Rules {
	switch o := o.(type) {
	case *openchoreo.ServiceClass:
		return Rules{o.Spec.Constraints, o.Spec.Probes}
	case *openchoreo.WebApplicationClass:
		return Rules{o.Spec.Constraints, o.Spec.Probes}
	case *openchoreo.ScheduledTaskClass:
		return Rules{o.Spec.Constraints, o.Spec.Probes}
	case *openchoreo.ProxyAPIClass:
		return Rules{o.Spec.Constraints, o.Spec.Probes}
	case *openchoreo.APIClass:
		return Rules{o.Spec.Constraints, o.Spec.Probes}
	case *openchoreo.Environment:
		return Rules{Constraints: o.Spec.Constraints}
	}
	return Rules{}
}
