package loop

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

func TestUnreadyObjectsStarveNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithTimeout(t.Context(), time.Hour)
		defer stop()
		reached := false
		c, err := controller.NewUnmanaged("release", controller.Options{
			SkipNameValidation: new(true),
			Reconciler: changesFirst(reconcile.Func(func(_ context.Context, request ctrl.Request) (ctrl.Result, error) {
				if request.Name == "found" {
					reached = true
					stop()
				}
				time.Sleep(time.Minute)
				return ctrl.Result{RequeueAfter: time.Second}, nil
			})),
		})
		if err != nil {
			t.Fatal(err)
		}
		err = c.Watch(source.Func(func(_ context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			for _, name := range []string{"changed", "also-changed"} {
				q.Add(ctrl.Request{NamespacedName: types.NamespacedName{Name: name}})
			}
			// As the first list after a start is queued.
			q.(priorityqueue.PriorityQueue[ctrl.Request]).AddWithOpts(priorityqueue.AddOpts{Priority: new(handler.LowPriority)},
				ctrl.Request{NamespacedName: types.NamespacedName{Name: "found"}})
			return nil
		}))
		if err != nil {
			t.Fatal(err)
		}
		if err := c.Start(ctx); err != nil || !reached {
			t.Errorf("reached the object that was found at the start: %t, %v", reached, err)
		}
	})
}
