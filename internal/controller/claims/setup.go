// Package claims makes the Claims of inline Components, and the entry
// environment's Bindings of Claims: in the cluster, or through Git.
package claims

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"strings"

	"github.com/fluxcd/pkg/runtime/conditions"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/controller/loop"
)

// Options are empty: the controller has no flag of its own.
type Options struct{}

// Setup adds a controller for Components, and one for each kind of Claim.
func (*Options) Setup(ctx context.Context, env loop.Env) error {
	reads := func(kind string, more ...string) []string {
		return append(more, kind+"Binding", kind+"Class", "Component", "DeploymentPipeline", "Environment")
	}
	return errors.Join(
		addIndexes(ctx, env),
		setup(env, func(o *openchoreo.Component) *openchoreo.ClaimStatus { return &o.Status },
			[]string{"Workload", catalog.Service, catalog.WebApplication, catalog.ScheduledTask, catalog.ProxyAPI}),
		setup(env, func(o *openchoreo.Service) *openchoreo.ClaimStatus { return &o.Status }, reads(catalog.Service, "Workload", "DeploymentTrack", "APIClass")),
		setup(env, func(o *openchoreo.WebApplication) *openchoreo.ClaimStatus { return &o.Status }, reads(catalog.WebApplication, "Workload", "DeploymentTrack")),
		setup(env, func(o *openchoreo.ScheduledTask) *openchoreo.ClaimStatus { return &o.Status }, reads(catalog.ScheduledTask, "Workload", "DeploymentTrack")),
		setup(env, func(o *openchoreo.ProxyAPI) *openchoreo.ClaimStatus { return &o.Status }, reads(catalog.ProxyAPI, "APIClass")),
		setup(env, func(o *openchoreo.API) *openchoreo.ClaimStatus { return &o.Status }, reads(catalog.API)),
	)
}

// setup adds the controller of one kind, whose passes read the given kinds.
func setup[S any, T interface {
	*S
	conditions.Setter
}](env loop.Env, status func(T) *openchoreo.ClaimStatus, reads []string) error {
	w := worker[T]{env: env, status: status, readers: newReaders()}
	forget := predicate.Funcs{DeleteFunc: func(e event.DeleteEvent) bool {
		w.readers.forget(client.ObjectKeyFromObject(e.Object))
		return false
	}}
	b := env.Controller(strings.ToLower(kindOf(T(new(S))))).For(T(new(S)), builder.WithPredicates(forget, predicate.Funcs{UpdateFunc: edited}))
	for _, kind := range append(reads, "Project", requestKind) {
		o, err := readable(env, kind)
		if err != nil {
			return err
		}
		// Only of requests and of a Component's Claim is the status read.
		_, isComponent := o.(*openchoreo.Component)
		statusCounts := kind == requestKind || !isComponent && len(catalog.ClaimsOf(o)) > 0
		b = b.Watches(o, handler.EnqueueRequestsFromMapFunc(w.readers.of), builder.WithPredicates(predicate.Funcs{
			UpdateFunc: func(e event.UpdateEvent) bool { return statusCounts || edited(e) },
		}))
	}
	return b.Complete(loop.New[S](env, loop.Worker[T](w)))
}

// edited passes annotations too, since a Binding carries those of its Claim.
func edited(e event.UpdateEvent) bool {
	a, b := e.ObjectOld, e.ObjectNew
	return a.GetGeneration() != b.GetGeneration() || a.GetUID() != b.GetUID() || !maps.Equal(a.GetLabels(), b.GetLabels()) ||
		!maps.Equal(a.GetAnnotations(), b.GetAnnotations()) || !reflect.DeepEqual(a.GetOwnerReferences(), b.GetOwnerReferences())
}
