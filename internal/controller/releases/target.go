package releases

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fluxcd/pkg/apis/meta"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/controller/loop"
)

// locate returns the cluster and namespace of a Release's objects, and gives
// the namespace to those that name none. Both follow from the Environment, so
// the author of a Release chooses neither.
func (w *worker) locate(ctx context.Context, r *openchoreo.Release, objects []*unstructured.Unstructured) (openchoreo.Inventory, error) {
	var target openchoreo.Inventory
	environment, err := lookUp[openchoreo.Environment](ctx, w.env.GetClient(), r, r.Spec.EnvironmentName)
	if err != nil {
		return target, err
	}
	plane, err := lookUp[openchoreo.DataPlane](ctx, w.env.GetClient(), r, cmp.Or(environment.Spec.DataPlaneRef, catalog.DefaultName))
	if err != nil {
		return target, err
	}
	target.KubeConfig = plane.Spec.KubeConfig
	target.Namespace, err = catalog.NamespaceOf(environment, r.Spec.Owner.ProjectName)
	// Until it is rendered again for a new template, a Release stays where it is.
	for _, place := range slices.Backward(r.Status.Inventory) {
		if place.Namespace == objects[0].GetNamespace() && place.Namespace != target.Namespace {
			target.KubeConfig, target.Namespace, err = place.KubeConfig, place.Namespace, nil
		}
	}
	if err != nil {
		return target, api.Problems{{Object: api.RefOf(environment), Field: "spec.namespaceTemplate", Message: err.Error()}}
	}
	for _, o := range objects {
		if o.SetNamespace(cmp.Or(o.GetNamespace(), target.Namespace)); o.GetNamespace() != target.Namespace {
			return target, loop.Stall(namespaceNotAllowedReason, fmt.Errorf("%s is outside %s, the namespace of project %s in %s",
				api.RefOf(o), target.Namespace, r.Spec.Owner.ProjectName, r.Spec.EnvironmentName))
		}
	}
	return target, nil
}

// lookUp returns a platform object, or its built-in default if the Release was
// not rendered with a defined one.
func lookUp[S any, T interface {
	*S
	client.Object
}](ctx context.Context, from client.Reader, r *openchoreo.Release, name string) (T, error) {
	o := T(new(S))
	if err := from.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, o); err == nil {
		return catalog.Authored(o).(T), nil
	} else if !apierrors.IsNotFound(err) {
		return nil, err
	}
	ref := catalog.RefTo[T](r.Namespace, name)
	if err := catalog.Vanished(r, ref); err != nil {
		return nil, loop.Stall("PlatformObjectGone", err)
	}
	defaults, _ := catalog.New(nil)
	if o = catalog.Get[T](defaults, r.Namespace, name); o == nil {
		return nil, api.Invalidf("%s", defaults.Missing(ref))
	}
	return o, nil
}

func namespaceLabels(r *openchoreo.Release) map[string]string {
	return catalog.Binding{Organization: r.Namespace, Placement: openchoreo.Placement{Owner: r.Spec.Owner, Environment: r.Spec.EnvironmentName}}.NamespaceLabels()
}

// admits reports whether a namespace is labelled for the Release's organization and project.
func admits(namespace metav1.Object, r *openchoreo.Release) bool {
	organization, project := catalog.ProjectOfLabels(namespace.GetLabels())
	wantOrganization, wantProject := catalog.ProjectOfLabels(namespaceLabels(r))
	return organization == wantOrganization && project == wantProject
}

// enter returns the namespace if the Release may use it, and creates one that
// is missing. A namespace is never changed or deleted: it may hold users' data.
func enter(ctx context.Context, cluster client.Client, r *openchoreo.Release, name string) (*corev1.Namespace, error) {
	namespace := &corev1.Namespace{}
	err := cluster.Get(ctx, client.ObjectKey{Name: name}, namespace)
	if apierrors.IsNotFound(err) {
		namespace.Name, namespace.Labels = name, namespaceLabels(r)
		if err = cluster.Create(ctx, namespace, client.FieldOwner(loop.FieldOwner)); apierrors.IsAlreadyExists(err) {
			namespace = &corev1.Namespace{}
			err = cluster.Get(ctx, client.ObjectKey{Name: name}, namespace)
		}
	}
	switch {
	case err != nil:
		return nil, loop.Retry(applyFailedReason, fmt.Errorf("the namespace %s: %w", name, err))
	case !admits(namespace, r):
		organization, project := catalog.ProjectOfLabels(namespaceLabels(r))
		return nil, loop.Stall(namespaceNotAllowedReason, fmt.Errorf(
			"the namespace %s is not this project's; its owner can label it organization-name=%s project-name=%s", name, organization, project))
	case !namespace.DeletionTimestamp.IsZero():
		return nil, loop.Wait(meta.ProgressingReason, "waiting for the old namespace %s to be deleted", name)
	}
	return namespace, nil
}
