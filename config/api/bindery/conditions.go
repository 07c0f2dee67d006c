package bindery

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GetConditions returns the conditions of the status.
func (o *Pipeline) GetConditions() []metav1.Condition { return o.Status.Conditions }

// SetConditions replaces the conditions of the status.
func (o *Pipeline) SetConditions(c []metav1.Condition) { o.Status.Conditions = c }
