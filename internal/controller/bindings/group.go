package bindings

import (
	"context"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/api/equality"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/controller/loop"
)

const (
	// healthyCondition is not Ready, which Flux would wait for: an unhealthy
	// component would hold up the Kustomization that its fix depends on.
	healthyCondition  = "Healthy"
	maxGroupEndpoints = 500
	maxGroupMessage   = 1000
)

// group sums up Bindings on the Projects, or on the Environments.
type group struct {
	env loop.Env
	// empty returns a new object of the kind, and its status.
	empty func() (client.Object, *openchoreo.GroupStatus)
	of    func(catalog.Binding) string
}

func setupGroups(env loop.Env) error {
	projects := group{env, func() (client.Object, *openchoreo.GroupStatus) {
		o := &openchoreo.Project{}
		return o, &o.Status
	}, func(b catalog.Binding) string { return b.Owner.ProjectName }}
	environments := group{env, func() (client.Object, *openchoreo.GroupStatus) {
		o := &openchoreo.Environment{}
		return o, &o.Status
	}, func(b catalog.Binding) string { return b.Environment }}
	return errors.Join(projects.setup("project-health"), environments.setup("environment-health"))
}

func (g group) setup(name string) error {
	kind, _ := g.empty()
	b := g.env.Controller(name).For(kind, loop.Edited())
	for _, kind := range bindingKinds() {
		b = b.Watches(kind.object, gathered(g.keyOf))
	}
	return b.Complete(g)
}

func (g group) keyOf(binding client.Object) types.NamespacedName {
	b, _ := catalog.AsBinding(binding)
	return types.NamespacedName{Namespace: b.Organization, Name: g.of(b)}
}

func (g group) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	o, _ := g.empty()
	if err := g.env.GetClient().Get(ctx, request.NamespacedName, o); err != nil || !g.env.InShard(o) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	// The cache may not have the last pass's status yet.
	o, status := g.empty()
	if err := g.env.GetAPIReader().Get(ctx, request.NamespacedName, o); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	all, err := listBindings(ctx, g.env.GetCache(), request.Namespace)
	if err != nil {
		return ctrl.Result{}, err
	}
	var members []client.Object
	for _, binding := range all {
		if g.keyOf(binding) == request.NamespacedName {
			members = append(members, binding)
		}
	}
	before := o.DeepCopyObject().(client.Object)
	if sumUp(status, members); equality.Semantic.DeepEqual(before, o) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, client.IgnoreNotFound(g.env.GetClient().Status().Patch(ctx, o, client.MergeFrom(before), client.FieldOwner(loop.FieldOwner)))
}

// sumUp counts the Bindings, and names the first that is stalled, or else not ready.
func sumUp(sum *openchoreo.GroupStatus, bindings []client.Object) {
	*sum = openchoreo.GroupStatus{Conditions: sum.Conditions}
	healthy := metav1.Condition{Type: healthyCondition, Status: metav1.ConditionTrue, Reason: "BindingsReady"}
	var cause string
	var causeStalled bool
	for _, binding := range bindings {
		status, name := statusOf(binding), keyOf(binding).kind+"/"+binding.GetName()
		for _, endpoint := range status.Endpoints {
			if endpoint.Project = nil; (endpoint.Public != nil || endpoint.Organization != nil) && len(sum.Endpoints) < maxGroupEndpoints {
				sum.Endpoints = append(sum.Endpoints, openchoreo.GroupEndpoint{Binding: name, EndpointStatus: *endpoint.DeepCopy()})
			}
		}
		sum.Bindings++
		ready := apimeta.FindStatusCondition(status.Conditions, meta.ReadyCondition)
		if ready == nil || ready.ObservedGeneration != binding.GetGeneration() {
			ready = &metav1.Condition{Message: "waiting to be rendered"}
		}
		if ready.Status == metav1.ConditionTrue {
			sum.ReadyBindings++
		} else if stalled := apimeta.IsStatusConditionTrue(status.Conditions, meta.StalledCondition); cause == "" || stalled && !causeStalled {
			healthy.Status, healthy.Reason = metav1.ConditionFalse, "BindingsNotReady"
			cause, causeStalled = fmt.Sprintf("; %s: %.*s", name, maxGroupMessage, ready.Message), stalled
		}
	}
	healthy.Message = fmt.Sprintf("%d of %d Bindings are ready%s", sum.ReadyBindings, sum.Bindings, cause)
	if len(bindings) == 0 {
		healthy.Status, healthy.Reason, healthy.Message = metav1.ConditionUnknown, "NoBindings", "has no Bindings"
	}
	apimeta.SetStatusCondition(&sum.Conditions, healthy)
}
