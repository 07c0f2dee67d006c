package health

import (
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Of judges an object. A nil object is Unknown.
func Of(object *unstructured.Unstructured) Result {
	if object == nil {
		return Result{Unknown, "NotFound", "not found"}
	}
	computed, err := status.Compute(object)
	if err != nil {
		return Result{Unknown, "Unreadable", err.Error()}
	}
	switch computed.Status {
	case status.CurrentStatus:
		return Result{Healthy, "Current", computed.Message}
	case status.FailedStatus:
		return Result{Failed, "Stalled", computed.Message}
	}
	return Result{Pending, "InProgress", computed.Message}
}
