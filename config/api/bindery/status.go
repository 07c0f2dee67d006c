package bindery

import "github.com/bindery-dev/bindery/config/api"

// PipelineStatus is what the last run did.
type PipelineStatus struct {
	api.Status `json:",inline"`
}
