package openchoreo

import "github.com/bindery-dev/bindery/config/api"

// BindingStatus says how a Binding's Release fares.
type BindingStatus struct {
	api.Status `json:",inline"`
}

// GroupStatus sums up the Bindings of a Project or an Environment.
type GroupStatus struct {
	api.Status `json:",inline"`
}
