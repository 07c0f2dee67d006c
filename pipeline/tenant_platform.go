package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/gitops"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/cluster"
	"github.com/bindery-dev/bindery/internal/layout"
)

const platformNote = "# Classes, Environments and DataPlanes are read from the cluster, and are not committed here.\n"

// clusterPlatform holds the Classes, Environments and DataPlanes of the
// Pipeline's namespace. It is nil where the source defines those.
type clusterPlatform struct {
	objects []api.Object
	// reason tells a user why they are the cluster's.
	reason string
}

func (c *clusterPlatform) list() []api.Object {
	if c == nil {
		return nil
	}
	return slices.Clone(c.objects)
}

// governs reports whether only the cluster may define objects of this kind.
func (c *clusterPlatform) governs(object any) bool {
	switch object.(type) {
	case *openchoreo.ServiceClass, *openchoreo.WebApplicationClass, *openchoreo.ScheduledTaskClass,
		*openchoreo.ProxyAPIClass, *openchoreo.APIClass, *openchoreo.Environment, *openchoreo.DataPlane:
		return c != nil
	}
	return false
}

// readPlatform puts the cluster's platform in the place of the outputs', if it is to be.
func (r *runner) readPlatform(ctx context.Context, s *stored) error {
	r.clusterPlatform = nil
	reason := r.whyClusterPlatform(s)
	if reason == "" {
		return nil
	}
	c := &clusterPlatform{reason: reason}
	for _, kind := range []struct {
		resource string
		list     func(context.Context, *cluster.Client, string, string) ([]api.Object, error)
	}{
		{"environments", listAuthored[openchoreo.Environment]},
		{"dataplanes", listAuthored[openchoreo.DataPlane]},
		{"serviceclasses", listAuthored[openchoreo.ServiceClass]},
		{"webapplicationclasses", listAuthored[openchoreo.WebApplicationClass]},
		{"scheduledtaskclasses", listAuthored[openchoreo.ScheduledTaskClass]},
		{"proxyapiclasses", listAuthored[openchoreo.ProxyAPIClass]},
		{"apiclasses", listAuthored[openchoreo.APIClass]},
	} {
		objects, err := kind.list(ctx, r.cluster, kind.resource, r.ref.Namespace)
		if errors.Is(err, cluster.ErrNoCluster) {
			return r.invalid("", "%s, and %v; name one with --kubeconfig", reason, err)
		} else if err != nil {
			return err
		}
		c.objects = append(c.objects, objects...)
	}
	r.clusterPlatform, s.cluster = c, c
	s.platform = slices.DeleteFunc(s.platform, func(o storedObject) bool { return c.governs(o.object) })
	return nil
}

// whyClusterPlatform returns "" if the source defines the platform. A run that
// is no tenant's goes by the marker that a tenant's has left, so that a
// promotion from the command line does not render with the built-in defaults.
func (r *runner) whyClusterPlatform(s *stored) string {
	const reason = "Classes, Environments and DataPlanes are read from the cluster, since "
	if r.Tenant != nil {
		if r.Tenant.NoSourcePlatform {
			return reason + "the controller runs with --no-source-platform"
		}
		return ""
	}
	for _, o := range s.outputs {
		file := path.Join(o.path, platformMarker(r.owner))
		if _, err := fs.Stat(o.branch.tip, file); err == nil {
			return reason + "a controller with --no-source-platform has committed " + o.branch.show(file)
		}
	}
	return ""
}

// platformMarker has no extension of YAML's, so that Flux passes over it.
func platformMarker(owner gitops.Owner) string {
	return path.Join(layout.Platform, "."+strings.ReplaceAll(string(owner), "/", ".")+".in-cluster")
}

func (w wanted) markClusterPlatform(s *stored) {
	if w.cluster == nil {
		return
	}
	for _, o := range s.outputs {
		w.putEncoded(o.folder, platformMarker(w.owner), []byte(platformNote))
	}
}

func listAuthored[T any, P interface {
	*T
	api.Object
}](ctx context.Context, client *cluster.Client, resource, namespace string) ([]api.Object, error) {
	items, err := cluster.List[T](ctx, client, schema.GroupVersionResource{Group: openchoreo.Group, Version: path.Base(openchoreo.APIVersion), Resource: resource}, namespace)
	objects := make([]api.Object, len(items))
	for i := range items {
		objects[i] = catalog.Authored(P(&items[i]))
	}
	return objects, err
}
