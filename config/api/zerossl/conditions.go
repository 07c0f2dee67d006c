package zerossl

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GetConditions returns the conditions of the status.
func (o *Challenge) GetConditions() []metav1.Condition { return o.Status.Conditions }

// SetConditions replaces the conditions of the status.
func (o *Challenge) SetConditions(c []metav1.Condition) { o.Status.Conditions = c }

// GetConditions returns the conditions of the status.
func (o *ClusterIssuer) GetConditions() []metav1.Condition { return o.Status.Conditions }

// SetConditions replaces the conditions of the status.
func (o *ClusterIssuer) SetConditions(c []metav1.Condition) { o.Status.Conditions = c }

// GetConditions returns the conditions of the status.
func (o *Issuer) GetConditions() []metav1.Condition { return o.Status.Conditions }

// SetConditions replaces the conditions of the status.
func (o *Issuer) SetConditions(c []metav1.Condition) { o.Status.Conditions = c }
