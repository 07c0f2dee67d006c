// Package bindings renders Bindings into Releases.
//
// A Binding's objects depend on its siblings, so one controller renders an
// organization at a time. It wakes the Bindings whose result has changed, and a
// controller for each kind writes their Releases and status. Two more sum the
// Bindings up on Projects and Environments.
package bindings

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/internal/controller/loop"
)

// gatherFor is how long changes are gathered, since Flux applies many at once.
const gatherFor = 250 * time.Millisecond

// Options are this controller's own flags, of which it has none.
type Options struct{}

// Setup adds the controllers to the manager.
func (o *Options) Setup(_ context.Context, env loop.Env) error {
	all := &organizations{env: env, wake: map[string]chan event.GenericEvent{}}
	edited := builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{},
		predicate.AnnotationChangedPredicate{}, predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }}))
	organization := gathered(func(o client.Object) types.NamespacedName { return types.NamespacedName{Name: o.GetNamespace()} })
	b := env.Controller("organization")
	for _, kind := range bindingKinds() {
		b = b.Watches(kind.object, organization, edited)
	}
	for _, gvk := range platformKinds() {
		kind := &unstructured.Unstructured{}
		kind.SetGroupVersionKind(gvk)
		b = b.Watches(kind, organization, edited)
	}
	return errors.Join(
		setupKind[openchoreo.ServiceBinding](all, "ServiceBinding"),
		setupKind[openchoreo.WebApplicationBinding](all, "WebApplicationBinding"),
		setupKind[openchoreo.ScheduledTaskBinding](all, "ScheduledTaskBinding"),
		setupKind[openchoreo.ProxyAPIBinding](all, "ProxyAPIBinding"),
		setupKind[openchoreo.APIBinding](all, "APIBinding"),
		b.Complete(all), setupGroups(env))
}

func setupKind[S any, T interface {
	*S
	conditions.Setter
}](all *organizations, kind string) error {
	all.wake[kind] = make(chan event.GenericEvent)
	work := loop.New[S, T](all.env, worker[T]{all, kind})
	return all.env.Controller(strings.ToLower(kind)).
		WatchesRawSource(source.Channel(all.wake[kind], &handler.EnqueueRequestForObject{})).
		Watches(&openchoreo.Release{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, release client.Object) []ctrl.Request {
			// By name as well as by owner, since a Binding waits for a stranger's Release to go.
			var requests []ctrl.Request
			add := func(name string) {
				requests = append(requests, ctrl.Request{NamespacedName: types.NamespacedName{Namespace: release.GetNamespace(), Name: name}})
			}
			if name, ok := strings.CutSuffix(release.GetName(), "-"+releaseSuffix(kind)); ok {
				add(name)
			}
			for _, owner := range release.GetOwnerReferences() {
				if owner.Kind == kind {
					add(owner.Name)
				}
			}
			return requests
		})).
		Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			// After a restart there is nothing to say until the first rendering, which wakes every Binding.
			if all.resultOf(kind, request.NamespacedName) == nil {
				return ctrl.Result{}, nil
			}
			return work.Reconcile(ctx, request)
		}))
}

// gathered queues the key of each changed object once for a burst of changes.
func gathered(key func(client.Object) types.NamespacedName) handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	add := func(q queue, objects ...client.Object) {
		for _, o := range objects {
			q.AddAfter(ctrl.Request{NamespacedName: key(o)}, gatherFor)
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { add(q, e.Object) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { add(q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { add(q, e.Object) },
	}
}
