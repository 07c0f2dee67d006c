package health

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

type condition struct {
	Type, Status, Reason, Message string
	ObservedGeneration            int64
}

type conditions []condition

func (o object) conditions() conditions { return conditionsOf(o.field("status")) }

// conditionsOf reads the conditions field of a status, or of a part of one.
func conditionsOf(holder any) conditions {
	var all conditions
	for _, item := range part(holder).list("conditions") {
		c := part(item)
		all = append(all, condition{c.text("type"), c.text("status"), c.text("reason"), c.text("message"), c.number("observedGeneration")})
	}
	return all
}

func part(value any) object {
	fields, _ := value.(map[string]any)
	return object{&unstructured.Unstructured{Object: fields}}
}

// with returns the first condition of a type. An empty status matches any.
func (cs conditions) with(conditionType, status string) (condition, bool) {
	for _, c := range cs {
		if c.Type == conditionType && (status == "" || c.Status == status) {
			return c, true
		}
	}
	return condition{}, false
}

func (c condition) as(phase Phase) Result {
	return Result{phase, cmp.Or(c.Reason, c.Type), cmp.Or(c.Message, c.Reason, c.Type+" is "+c.Status)}
}

// verdict judges a condition that should be true. Controllers say False both
// while they work and once they have failed, and only the reason tells which.
func (c condition) verdict() Result {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(c.Reason, word) })
	}
	waiting := says("Pending", "Progress", "Waiting", "Creating", "Initializing", "Provisioning", "Reconciling", "Updating", "DependencyNotReady")
	switch {
	case c.Status == "True":
		return c.as(Healthy)
	case c.Status == "False" && (!waiting || says("Fail", "Err", "Exceeded", "Retry")):
		return c.as(Degraded)
	}
	return c.as(Pending)
}
